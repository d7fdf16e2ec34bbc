package handoff_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/agent/handoff"
)

func TestMessagesRoundTripFromAmidProse(t *testing.T) {
	data, err := os.ReadFile("testdata/messages.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSpace(string(data)), "\n")
	messages, prose, err := handoff.Parse("Use {braces} and {\"other\": 1}.\n```json\n" + want[0] + "\n```\nThen " + want[1] + " and {\"cut\n" + want[2])
	if err != nil || strings.Contains(prose, "timestamp") || !strings.Contains(prose, "other") {
		t.Errorf("prose %q and error %v, want all but the messages", prose, err)
	}
	var got []string
	for _, m := range messages {
		encoded, _ := json.Marshal(m)
		got = append(got, string(encoded))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestLooselyWrittenMessagesAreRead(t *testing.T) {
	got, _, err := handoff.Parse(`{"type":"review_complete","timestamp":"2029-05-06 09:00:00","extra":[],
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
		{review.MemoryUpdates.Knowledge, "one\ntwo"}, {review.Flags, []handoff.Flag{{Priority: "high", Message: "m", Context: "file: a"}}},
		{changes.Created, []handoff.Change{{File: "a.go"}}}, {changes.Modified, []handoff.Change{{File: "b.go", LinesAdded: 12}, {File: "c.go"}}},
	} {
		if !reflect.DeepEqual(c[0], c[1]) {
			t.Errorf("got %+v, want %+v", c[0], c[1])
		}
	}
}

func ExampleParse() {
	messages, _, err := handoff.Parse(`Done. {"type": "review_complete", "validation": {"status": "approved"}}`)
	fmt.Println(messages[0].Type, messages[0].Validation.Status, err)
	// Output: review_complete approved <nil>
}
