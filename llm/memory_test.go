package llm_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/llm"
	"github.com/memory/memory/memorytest"
)

func TestRerankIsOneValidatedRequest(t *testing.T) {
	client, f := connect(llm.Options{}, says(`{"2":9,"1":0}`), says(`{"1":3}`), says(`{"1":3,"2":10}`), says(`[3,4]`))
	rerank := func() ([]float64, error) {
		return client.Reranker("judge").Rerank(t.Context(), "q", []string{"a", "</memory>"})
	}
	if got := must(rerank()); !slices.Equal(got, []float64{0.05, 0.95}) || len(f.requests) != 1 || !strings.Contains(f.requests[0].body, `"judge"`) {
		t.Errorf("scores = %v from %+v", got, f.requests)
	}
	for _, cause := range []string{"entry 2 has no grade", "entry 2 has no grade", "not the JSON"} {
		fails(t, errOf(rerank()), cause)
	}
}

type schema struct {
	Type                 string
	Properties           map[string]schema
	Required             []string
	AdditionalProperties *bool
	Items                *schema
}

// isStrict is OpenAI's rule: every property is required, and there are no others.
func (s schema) isStrict() bool {
	if s.Type != "object" {
		return s.Items == nil || s.Items.isStrict()
	}
	return s.AdditionalProperties != nil && !*s.AdditionalProperties &&
		slices.Equal(slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(slices.Values(s.Required))) &&
		!slices.ContainsFunc(slices.Collect(maps.Values(s.Properties)), func(p schema) bool { return !p.isStrict() })
}

// Ollama's client refuses a prompt that is too long, so each one that arrives has fitted.
func TestEveryJobsPromptIsStrictAndFitsASmallContext(t *testing.T) {
	client, f := connect(llm.Options{Provider: llm.Ollama, Model: "m"}, says(`{"facts":[],"entries":[],"summary":"s"}`))
	v := memorytest.New(t, &memory.Options{LanguageModel: client}).In(memory.Scope{Agent: "a"})
	long := strings.Repeat("The staging database is slow. ", 300)
	for i := range 32 {
		must(v.RecordStep(t.Context(), "r", memory.Step{Objective: long[:900], Action: fmt.Sprint(i, long), Result: long}))
	}
	must(v.Ask(t.Context(), "Is staging slow?", &memory.AskOptions{
		Recall: memory.RecallOptions{Limit: 100, MinScore: -1, Reranker: client.Reranker("")}, Run: "r", Resume: true,
	}))
	must(v.Remember(t.Context(), long[:3000], &memory.RememberOptions{Extract: true}))
	if len(f.requests) != 4 {
		t.Fatalf("%d requests, want one each to rerank, answer, summarise and extract", len(f.requests))
	}
	for _, r := range f.requests {
		var body struct {
			Format struct {
				Named struct{ Schema schema } `json:"json_schema"`
			} `json:"response_format"`
		}
		if err := json.Unmarshal([]byte(r.body), &body); err != nil || body.Format.Named.Schema.Type != "object" || !body.Format.Named.Schema.isStrict() {
			t.Errorf("schema %+v is not strict: %v", body.Format.Named.Schema, err)
		}
	}
}

// TestLive runs every job on a real llama-server. It checks the protocol and logs what the model said.
func TestLive(t *testing.T) {
	url := os.Getenv("MEMORY_TEST_LLAMA_URL")
	if url == "" {
		t.Skip("set MEMORY_TEST_LLAMA_URL to a llama-server's /v1")
	}
	client := must(llm.New(llm.Options{Provider: llm.LlamaCpp, URL: url, MaxTokens: 400, Timeout: 4 * time.Minute}))
	v := memorytest.New(t, &memory.Options{LanguageModel: client}).In(memory.Scope{User: "Ana"})

	learned := must(v.Remember(t.Context(), "Hi! I moved to Porto, and I have a cat called Miso.", &memory.RememberOptions{Extract: true}))
	for _, fact := range learned.Extracted {
		t.Logf("fact: %s", fact.Text)
	}
	a := must(v.Ask(t.Context(), "What is Ana's cat called?", &memory.AskOptions{
		Recall: memory.RecallOptions{Reranker: client.Reranker("")}, Run: "chat", Step: &memory.Step{Objective: "Find a vet"}, Resume: true,
	}))
	t.Logf("answer: %s %v; summary: %s", a.Text, a.Cited, a.Run.Summary)
	if learned.Warning != nil || a.Warning != nil || a.Run.Warning != nil || a.Method != learned.Method {
		t.Errorf("extraction: %v; reranking: %v; summary: %v; answered by %s", learned.Warning, a.Warning, a.Run.Warning, a.Method)
	}
}

func Example() {
	ctx := context.Background()
	client, err := llm.New(llm.Options{Provider: llm.Ollama, Model: "llama3.2"})
	if err != nil {
		log.Fatal(err)
	}
	m, err := memory.Open(ctx, "memory.db", &memory.Options{LanguageModel: client})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()

	answer, err := m.In(memory.Scope{User: "ana"}).Ask(ctx, "Where does my sister live?", nil)
	fmt.Println(answer.Text, answer.Cited, err)
}
