package agent_test

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/agent/handoff"
)

// sampleMessages returns a brief, a report and a review.
func sampleMessages() []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile("handoff/testdata/messages.jsonl")))), "\n")
}

func TestSavedMessagesInformTheNextBrief(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	billing, messages := p.agent("billing"), sampleMessages()
	must(billing.Save(ctx, strings.Join(messages, "")+"\nWARNING: the sandbox drops refunds\nDecision: refunds use the ledger", nil))
	must(billing.Save(ctx, "Pattern: Guard clause\nConvention: tortoises are fed daily", nil))
	k := must(billing.Knowledge(ctx))
	if len(k.History) != 3 || string(k.History[1].Details) != messages[1] || !slices.Equal(k.History[1].Files, []string{"b.go", "a_test.go"}) || len(k.Patterns) != 1 {
		t.Errorf("knowledge = %+v", k)
	}

	given := handoff.Brief{Task: "Allow partial refunds", Warnings: []string{"given"}}
	m := must(billing.Compose(ctx, handoff.Message{Type: handoff.ImplementationContext, To: "security", Context: given}))
	warnings := strings.Join(m.Context.Warnings, "|")
	for _, want := range []string{"given|No rate limit", "the sandbox drops refunds", "Failed on 2029-05-06: Review: rejected\nIssue: Refunds can go negative"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("warnings %q lack %q", warnings, want)
		}
	}
	if insights := m.Context.Insights; string(insights["decisions"]) != `["refunds use the ledger"]` || insights["conventions"] != nil ||
		!slices.Equal(m.Context.Existing.CurrentPatterns, []string{"Guard clause"}) || m.From != "billing" || !m.MemoryLoaded || m.Time != p.Now() {
		t.Errorf("message = %s", must(json.Marshal(m)))
	}
	for _, bad := range []handoff.Message{{Type: "hello"}, {Type: handoff.ImplementationContext}} {
		if _, err := billing.Compose(ctx, bad); !errors.Is(err, memory.ErrInvalid) {
			t.Errorf("composing %+v: %v, want ErrInvalid", bad, err)
		}
	}
}
