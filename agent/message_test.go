package agent_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
)

const (
	contextMessage = `{"from":"billing","to":"engineer","type":"implementation_context","timestamp":"2029-05-06T07:08:09Z","memory_loaded":true,` +
		`"context":{"task":"Add refunds","location":{"file":"a.go","line":45,"method":"Refund"},"requirements":{"partial":true},` +
		`"existing_context":{"similar_functions":["Charge"],"current_patterns":["Outbox"],"test_location":"a_test.go"},` +
		`"warnings":["Mind the lock"],"memory_insights":{"tries":2}}}`
	completeMessage = `{"from":"engineer","to":"billing","type":"implementation_complete","timestamp":"2029-05-06T08:00:00Z",` +
		`"changes":{"created":[{"file":"b.go","lines_added":40,"methods":["Refund"]}],"modified":[{"file":"a_test.go","lines_added":9,"test_cases":3}],` +
		`"metrics":{"coverage":"92%"}},"request_review":true}`
	reviewMessage = `{"from":"billing","to":"main","type":"review_complete","timestamp":"2029-05-06T09:00:00Z",` +
		`"validation":{"status":"rejected","compliance":{"dry":true},"issues":["Refunds can go negative"],"suggestions":["Clamp"]},` +
		`"memory_updates":{"new_patterns":["Guard clause"],"new_files":["b.go"],"new_knowledge":"Refunds are async"},` +
		`"flags":[{"target":"security","priority":"high","message":"No rate limit","context":"b.go"}]}`
)

func TestMessagesRoundTripFromAmidProse(t *testing.T) {
	text := "Use {braces} and {\"other\": 1}.\n```json\n" + contextMessage + "\n```\nThen " + completeMessage + " and {\"cut\n" + reviewMessage
	var got []string
	for _, m := range must(agent.ParseMessages(text)) {
		got = append(got, string(must(json.Marshal(m))))
	}
	if want := []string{contextMessage, completeMessage, reviewMessage}; !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestLooselyWrittenMessagesAreRead(t *testing.T) {
	got, err := agent.ParseMessages(`{"type":"review_complete","timestamp":"2029-05-06 09:00:00","extra":[],
		"validation":{"issues":[{"line":3,"text":"slow"}],"suggestions":"Cache it"},
		"memoryUpdates":{"new_knowledge":["one","two"]},"flags":[{"priority":"HIGH","message":"m","context":{"file":"a"}}]}
		{"type":"implementation_complete","changes":{"created":["a.go"],"modified":[{"file":"b.go","lines_added":"12"},{"file":"c.go","lines_added":"some"}]}}
		{"type":"implementation_context",}`)
	if len(got) != 2 || !errors.Is(err, memory.ErrInvalid) || !strings.Contains(err.Error(), "line 4") || !strings.Contains(err.Error(), "line 5") {
		t.Fatalf("%d messages and error %v, want 2 and faults at lines 4 and 5", len(got), err)
	}
	review, changes := got[0], got[1].Changes
	for _, c := range [][2]any{
		{review.Time.Hour(), 9}, {review.Validation.Issues, []string{"line: 3; text: slow"}}, {review.Validation.Suggestions, []string{"Cache it"}},
		{review.MemoryUpdates.Knowledge, "one\ntwo"}, {review.Flags, []agent.Flag{{Priority: agent.PriorityHigh, Message: "m", Context: "file: a"}}},
		{changes.Created, []agent.Change{{File: "a.go"}}}, {changes.Modified, []agent.Change{{File: "b.go", LinesAdded: 12}, {File: "c.go"}}},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("got %+v, want %+v", c[0], c[1])
		}
	}
}

func TestSavedMessagesInformTheNextBrief(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	billing := p.agent("billing")
	must(billing.Save(ctx, contextMessage+completeMessage+reviewMessage+"\nWARNING: the sandbox drops refunds\nDecision: refunds use the ledger", nil))
	must(billing.Save(ctx, "Pattern: Guard clause\nConvention: tortoises are fed daily", nil))
	k := must(billing.Knowledge(ctx))
	if len(k.History) != 3 || string(k.History[1].Details) != completeMessage || !slices.Equal(k.History[1].Files, []string{"b.go", "a_test.go"}) || len(k.Patterns) != 1 {
		t.Errorf("knowledge = %+v", k)
	}

	given := agent.Brief{Task: "Allow partial refunds", Warnings: []string{"given"}}
	m := must(billing.Compose(ctx, agent.Message{Type: agent.ImplementationContext, To: "security", Context: given}))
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
	for _, bad := range []agent.Message{{Type: "hello"}, {Type: agent.ImplementationContext}} {
		if _, err := billing.Compose(ctx, bad); !errors.Is(err, memory.ErrInvalid) {
			t.Errorf("composing %+v: %v, want ErrInvalid", bad, err)
		}
	}
}
