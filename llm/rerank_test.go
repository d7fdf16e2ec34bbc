package llm_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/memory/memory/llm"
)

func TestRerankReadsPastAShortFirstSection(t *testing.T) {
	client, f := connect(llm.Options{}, says(`{"1":9}`))
	text := "# Billing\n\nAn overview.\n\n# Refunds\n\n" + strings.Repeat("They need two approvals. ", 1000)
	must(client.Reranker("").Rerank(t.Context(), "q", []string{text}))
	if body := f.requests[0].body; !strings.Contains(body, "two approvals") || len(body) >= len(text) {
		t.Errorf("the request has %d bytes, and should hold the start of the text: %.600s", len(body), body)
	}
}

func TestTheMostTextsFitOllamasContext(t *testing.T) {
	client, f := connect(llm.Options{Provider: llm.Ollama, Model: "m"}, says(`{}`))
	texts := slices.Repeat([]string{strings.Repeat("Refunds need two approvals and a ticket ", 20)}, 100)
	if err := errOf(client.Reranker("").Rerank(t.Context(), "q", texts)); len(f.requests) != 1 {
		t.Errorf("no request was sent: %v", err)
	}
}
