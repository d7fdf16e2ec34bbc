// Package agenttest puts every example agent through the same tests, against a fake model on loopback.
package agenttest

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
	"github.com/memory/memory/examples/agents/internal/cli"
	"github.com/memory/memory/memorytest"
)

// Run tests an agent.
func Run(t *testing.T, solve cli.Solver) {
	t.Setenv("OPENAI_API_KEY", "")
	for name, test := range map[string]func(*testing.T, program){
		"NextRunKnowsWhatWasSaved": nextRunKnowsWhatWasSaved,
		"OffersEveryTool":          offersEveryTool,
		"ModelSeesToolErrors":      modelSeesToolErrors,
		"EndlessCallsAreCutOff":    endlessCallsAreCutOff,
	} {
		t.Run(name, func(t *testing.T) { test(t, program{solve, filepath.Join(t.TempDir(), "memory.db")}) })
	}
}

// A program is an agent and its file, which each run opens and closes.
type program struct {
	solve cli.Solver
	db    string
}

func (p program) run(t *testing.T, model *fakeModel, task string) (string, error) {
	args := []string{"-url", model.url, "-model", "fake", "-db", p.db, task}
	return cli.Run(t.Context(), args, &memory.Options{Embedder: memorytest.Embedder{}}, p.solve)
}

// converse runs a task against a model that gives the replies, and returns the request for each.
func (p program) converse(t *testing.T, task string, replies ...message) []request {
	t.Helper()
	model := newFakeModel(t, replies...)
	answer, err := p.run(t, model, task)
	if want := replies[len(replies)-1].Content; err != nil || answer != want {
		t.Fatalf("answer = %q, %v; want %q", answer, err, want)
	}
	return model.received()
}

func nextRunKnowsWhatWasSaved(t *testing.T, p program) {
	const fact = "We deploy on Tuesdays at noon"
	first := p.converse(t, "Note our deploy day", call("1", "saveMemory", `{"content": "`+fact+`"}`), say("Noted."))
	if got := first[0].system(); got != cli.Instructions {
		t.Errorf("first system prompt = %q, want the instructions alone", got)
	}

	second := p.converse(t, "When do we deploy?", call("2", "searchMemory", `{"query": "deploy"}`), say("On Tuesdays."))
	if got := second[0].system(); !strings.Contains(got, fact) {
		t.Errorf("second system prompt = %q, want it to hold %q", got, fact)
	}
	if got := second[1].last(); got.ToolCallID != "2" || !strings.Contains(got.Content, fact) {
		t.Errorf("search result = %+v, want %q for call 2", got, fact)
	}
}

func offersEveryTool(t *testing.T, p program) {
	offered := p.converse(t, "Hello", say("Hello."))[0].Tools
	tools := agent.New(memorytest.New(t, nil).In(memory.Scope{Project: "shop", Agent: "assistant"}), nil).Tools()
	if len(offered) != len(tools) {
		t.Fatalf("%d tools were offered, want %d", len(offered), len(tools))
	}
	for i, want := range tools {
		got := offered[i].Function
		if got.Name != want.Name || !reflect.DeepEqual(properties(t, got.Parameters), properties(t, want.InputSchema)) {
			t.Errorf("tool %d = %s %s, want %s %s", i, got.Name, got.Parameters, want.Name, want.InputSchema)
		}
	}
}

func properties(t *testing.T, schema json.RawMessage) map[string]any {
	var object struct{ Properties map[string]any }
	if err := json.Unmarshal(schema, &object); err != nil {
		t.Fatal(err)
	}
	return object.Properties
}

func modelSeesToolErrors(t *testing.T, p program) {
	requests := p.converse(t, "Note this", call("1", "saveMemory", `{}`), say("I left out the content."))
	if got := requests[1].last().Content; !strings.HasPrefix(got, "error: ") || !strings.Contains(got, "content") {
		t.Errorf("result = %q, want an error that names the missing content", got)
	}
}

func endlessCallsAreCutOff(t *testing.T, p program) {
	model := newFakeModel(t, call("1", "listMemories", `{}`))
	_, err := p.run(t, model, "Keep looking")
	if got := len(model.received()); err == nil || got != cli.MaxTurns {
		t.Errorf("the run ended with %v after %d replies, want an error after %d", err, got, cli.MaxTurns)
	}
}
