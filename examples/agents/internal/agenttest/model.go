package agenttest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// A request is the part of a chat completion request that the tests read.
type request struct {
	Messages []message
	Tools    []struct {
		Function struct {
			Name       string
			Parameters json.RawMessage
		}
	}
}

func (r request) system() string { return r.Messages[0].Content }
func (r request) last() message  { return r.Messages[len(r.Messages)-1] }

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type completion struct {
	Choices []choice `json:"choices"`
}

type choice struct {
	Message message `json:"message"`
}

func say(text string) message {
	return message{Role: "assistant", Content: text}
}

func call(id, tool, arguments string) message {
	return message{Role: "assistant", ToolCalls: []toolCall{{id, "function", function{tool, arguments}}}}
}

// A fakeModel is an OpenAI-compatible server that gives its replies in order, and then repeats the last.
type fakeModel struct {
	url     string
	replies []message

	mu       sync.Mutex
	requests []request
}

func newFakeModel(t *testing.T, replies ...message) *fakeModel {
	f := &fakeModel{replies: replies}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", f.complete)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.url = server.URL + "/v1"
	return f
}

func (f *fakeModel) complete(w http.ResponseWriter, r *http.Request) {
	var req request
	if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	reply := f.replies[min(len(f.requests), len(f.replies)-1)]
	f.requests = append(f.requests, req)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(completion{[]choice{{reply}}}) // the client reports a reply that is cut short
}

func (f *fakeModel) received() []request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}
