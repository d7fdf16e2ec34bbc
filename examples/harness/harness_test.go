// Package harness_test shows how to test an agent's memory over months, with no model, network or sleep.
package harness_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
	"github.com/memory/memory/memorytest"
)

const day = 24 * time.Hour

func TestHalfAYearOfWork(t *testing.T) {
	h := newHarness(t)
	used := h.learn("Convention: invoices round half to even")
	unused := h.learn("Decision: the mascot is a heron")
	pinned := h.remember("Never log card numbers", &memory.RememberOptions{Pinned: true})
	freeze := h.remember("Deploys are frozen for the audit", &memory.RememberOptions{TTL: 14 * day})

	for week := range 26 {
		h.memory.Advance(7 * day)
		h.wantInPrompt("how do invoices round?", used)
		h.learn(fmt.Sprintf("Decision: ticket %d ships behind switch s%d", 100+week, week))
	}

	h.wantTier(used, memory.Hot)
	h.wantTier(pinned, memory.Hot)
	h.wantTier(unused, memory.Cold)
	if _, err := h.view.Get(t.Context(), freeze.ID); !errors.Is(err, memory.ErrNotFound) {
		t.Errorf("getting an expired fact gave %v, want %v", err, memory.ErrNotFound)
	}

	// A cold fact is not lost: a task that needs it brings it back.
	h.wantInPrompt("draw the mascot", unused)
	h.wantTier(unused, memory.Hot)
}

func TestBackFromAYearAway(t *testing.T) {
	h := newHarness(t)
	convention := h.learn("Convention: prices are stored in cents")

	h.memory.Advance(365 * day)

	h.wantTier(convention, memory.Cold)
	h.wantInPrompt("", convention)
}

func TestChangedFactLeavesThePrompt(t *testing.T) {
	h := newHarness(t)
	old := h.remember("We deploy on Tuesdays", nil)
	h.memory.Advance(90 * day)
	spring := h.memory.Now()
	h.memory.Advance(90 * day)
	current := h.remember("We deploy on Thursdays", &memory.RememberOptions{Replaces: old.ID})

	const question = "when do we deploy?"
	if prompt := h.wantInPrompt(question, current); strings.Contains(prompt, old.Text) {
		t.Errorf("the prompt still holds %q:\n%s", old.Text, prompt)
	}
	then, err := h.view.Recall(t.Context(), question, &memory.RecallOptions{Filter: memory.Filter{AsOf: spring}})
	if err != nil || len(then.Hits) != 1 || then.Hits[0].ID != old.ID {
		t.Errorf("as of spring, hits = %v, %v; want only %q", then.Hits, err, old.Text)
	}
}

// A harness is one agent with a memory of its own. Its methods end the test on any error.
type harness struct {
	t      *testing.T
	memory *memorytest.Memory
	view   *memory.View
	agent  *agent.Agent
}

func newHarness(t *testing.T) harness {
	m := memorytest.New(t, nil)
	view := m.In(memory.Scope{Project: "shop", Agent: "developer"})
	return harness{t, m, view, agent.New(view, nil)}
}

// learn ends a run with an output, and returns the one fact that the agent kept from it.
func (h harness) learn(output string) memory.Fact {
	h.t.Helper()
	learnt, err := h.agent.Save(h.t.Context(), output, nil)
	if err != nil || len(learnt.Kept) != 1 {
		h.t.Fatalf("saving %q gave %+v, %v; want one fact", output, learnt, err)
	}
	return learnt.Kept[0].Fact
}

func (h harness) remember(text string, opts *memory.RememberOptions) memory.Fact {
	h.t.Helper()
	saved, err := h.view.Remember(h.t.Context(), text, opts)
	if err != nil {
		h.t.Fatal(err)
	}
	return saved.Fact
}

// wantInPrompt starts a run on a task, with too small a budget for months of facts, and returns the prompt.
func (h harness) wantInPrompt(task string, want memory.Fact) string {
	h.t.Helper()
	prompt, err := h.agent.Load(h.t.Context(), task, &memory.ContextOptions{MaxTokens: 200})
	if err != nil || !strings.Contains(prompt.Text, want.Text) {
		h.t.Fatalf("on %s, the prompt for %q = %q, %v; want it to hold %q", h.today(), task, prompt.Text, err, want.Text)
	}
	return prompt.Text
}

func (h harness) wantTier(fact memory.Fact, want memory.Tier) {
	h.t.Helper()
	got, err := h.view.Get(h.t.Context(), fact.ID)
	if err != nil || got.Tier != want {
		h.t.Fatalf("on %s, the tier of %q = %q, %v; want %q", h.today(), fact.Text, got.Tier, err, want)
	}
}

func (h harness) today() string { return h.memory.Now().Format(time.DateOnly) }
