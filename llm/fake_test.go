package llm_test

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/memory/memory/llm"
)

// A reply is what the fake server sends.
type reply struct {
	status int // 0 means 200
	header http.Header
	body   string
	delay  time.Duration
}

// says is a reply with this content.
func says(content string) reply {
	return reply{body: `{"model":"served","choices":[{"finish_reason":"stop","message":{"content":` + string(must(json.Marshal(content))) + `}}]}`}
}

type request struct {
	path, authorization, body string
	at                        time.Time
}

// A fake answers in process, so that it also works on a test's fake clock.
// It gives its replies in turn, and then repeats the last.
type fake struct {
	replies  []reply
	requests []request
	respond  func(body string) reply // takes the place of replies
}

func (f *fake) RoundTrip(r *http.Request) (*http.Response, error) {
	body := string(must(io.ReadAll(r.Body)))
	f.requests = append(f.requests, request{r.URL.Path, r.Header.Get("Authorization"), body, time.Now()})
	var next reply
	if f.respond != nil {
		next = f.respond(body)
	} else {
		next = f.replies[min(len(f.requests), len(f.replies))-1]
	}
	select {
	case <-time.After(next.delay):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	w := httptest.NewRecorder()
	maps.Copy(w.Header(), next.header)
	w.WriteHeader(cmp.Or(next.status, http.StatusOK))
	must(w.WriteString(next.body))
	return w.Result(), nil
}

func connect(opts llm.Options, replies ...reply) (*llm.Client, *fake) {
	f := &fake{replies: replies}
	opts.Provider, opts.URL, opts.Transport = cmp.Or(opts.Provider, llm.OpenRouter), "http://fake.invalid/v1/", f
	return must(llm.New(opts)), f
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

func fails(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("error = %v, want one naming %q", err, cause)
	}
}
