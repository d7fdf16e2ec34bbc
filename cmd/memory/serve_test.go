package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/memory/memory/llm"
)

// request is "request METHOD PATH [BODY]": it calls the server that names itself in
// serve.out, with MEMORY_TOKEN or else the kept token, and prints the status and the reply.
func request(ts *testscript.TestScript, _ bool, args []string) {
	url := awaitServer(ts)
	kept, _ := os.ReadFile(ts.MkAbs(".memory/token"))
	r, err := http.NewRequest(args[0], url+args[1], strings.NewReader(strings.Join(args[2:], " ")))
	ts.Check(err)
	r.Header.Set("Authorization", "Bearer "+cmp.Or(ts.Getenv("MEMORY_TOKEN"), strings.TrimSpace(string(kept))))
	r.Close = true
	response, err := http.DefaultClient.Do(r)
	ts.Check(err)
	defer response.Body.Close()
	fmt.Fprint(ts.Stdout(), response.StatusCode, " ")
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
}

func awaitServer(ts *testscript.TestScript) string {
	address := regexp.MustCompile(`Serving at (http://127\.0\.0\.1:\d+)\n`)
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if out, _ := os.ReadFile(ts.MkAbs("serve.out")); address.Match(out) {
			return string(address.FindSubmatch(out)[1])
		}
	}
	ts.Fatalf("no server came up on loopback")
	return ""
}

// fakeProvider is "fakeprovider": it starts a provider at $PROVIDER, which notes
// each request's key and model in provider.log.
func fakeProvider(ts *testscript.TestScript, _ bool, _ []string) {
	log, err := os.Create(ts.MkAbs("provider.log"))
	ts.Check(err)
	model := regexp.MustCompile(`"model":"[^"]*"`)
	var writing sync.Mutex
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		writing.Lock()
		defer writing.Unlock()
		fmt.Fprintf(log, "%s [%s] %s\n", r.URL.Path, r.Header.Get("Authorization"), model.Find(body))
		fmt.Fprintf(w, `{"data":[{"index":0,"embedding":[1,2]}],"choices":[{"finish_reason":"stop","message":{"content":%q}}]}`,
			`{"facts":[{"entry":1,"text":"Ana has a cat."}],"entries":[1],"answer":"A cat."}`)
	}))
	ts.Defer(func() {
		provider.Close()
		ts.Check(log.Close())
	})
	ts.Setenv("PROVIDER", provider.URL+"/v1")
}

func TestShutdownLetsARequestFinish(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stopping := make(chan struct{})
	s := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		interrupt()
		<-stopping
		w.WriteHeader(http.StatusAccepted)
	})}
	s.RegisterOnShutdown(func() { close(stopping) })
	ended := make(chan error)
	go func() { ended <- serveUntilDone(ctx, listener, s) }()

	response, err := http.Get("http://" + listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := <-ended; err != nil || response.StatusCode != http.StatusAccepted {
		t.Errorf("status %d and %v, want the handler's status and a clean end", response.StatusCode, err)
	}
}

func TestUsualKeyGoesOnlyToItsProvider(t *testing.T) {
	t.Setenv("MEMORY_LLM_KEY", "")
	t.Setenv("OPENROUTER_API_KEY", "router")
	t.Setenv("OPENAI_API_KEY", "open")
	for want, opts := range map[string]llm.Options{
		"router": {Provider: llm.OpenRouter}, "open": {Provider: llm.OpenAI}, "": {Provider: llm.OpenAI, URL: "http://fake.invalid"},
	} {
		if got := (&modelFlags{llm: opts}).key(); got != want {
			t.Errorf("key for %+v = %q, want %q", opts, got, want)
		}
	}
}
