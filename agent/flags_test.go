package agent_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
)

// inbox returns the messages that lead an agent's context.
func inbox(t *testing.T, a *agent.Agent) (messages []string) {
	for _, e := range must(a.Load(t.Context(), "", nil)).Entries {
		if e.Section != "Open flags" {
			break
		}
		messages = append(messages, e.Text)
	}
	return messages
}

func TestFlagsLeadTheirTargetsContextUntilResolved(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	must(p.view("").Remember(ctx, "Never force-push.", &memory.RememberOptions{Pinned: true}))
	var last agent.Flag
	for _, f := range []agent.Flag{
		{Target: "db-agent", Priority: agent.PriorityLow, Message: "low"}, {Target: "all", Message: "everyone"}, {Message: "unaddressed"},
		{Target: "DB_Agent", Priority: agent.PriorityLow, Message: "twice"}, {Target: "@db-agent", Priority: agent.PriorityCritical, Message: "twice"},
	} {
		last = must(p.agent("red").RaiseFlag(ctx, f))
	}
	p.Advance(400 * 24 * time.Hour)
	for name, want := range map[string][]string{
		"db-agent": {"twice", "everyone", "low"}, "blue": {"everyone"}, "red": {"everyone", "unaddressed"}, "": {"everyone", "unaddressed"},
	} {
		if got := inbox(t, p.agent(name)); !slices.Equal(got, want) {
			t.Errorf("inbox of %q = %q, want %q", name, got, want)
		}
	}
	if got := inbox(t, agent.New(p.In(memory.Scope{Project: "other", Agent: "db-agent"}), nil)); got != nil {
		t.Errorf("another project has %q", got)
	}
	if _, err := p.agent("blue").ResolveFlag(ctx, last.ID); !errors.Is(err, memory.ErrNotFound) {
		t.Errorf("resolving another agent's flag: %v, want ErrNotFound", err)
	}
	must(p.agent("db-agent").ResolveFlag(ctx, last.ID))
	if got, want := inbox(t, p.agent("db-agent")), []string{"everyone", "low"}; !slices.Equal(got, want) {
		t.Errorf("after resolving, the inbox = %q, want %q", got, want)
	}
}

func TestAFlagRaisedForAUserStaysWithThatUser(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	support := func(user string) *agent.Agent {
		return agent.New(p.In(memory.Scope{Project: "shop", Agent: "support", User: user}), nil)
	}
	must(p.agent("ops").RaiseFlag(ctx, agent.Flag{Target: "support", Message: "Payments are down"}))
	private := must(support("ana").Save(ctx, "FLAG (high): Ana's card was stolen", nil)).Flags[0]
	for user, want := range map[string][]string{"ana": {private.Message, "Payments are down"}, "ben": {"Payments are down"}, "": {"Payments are down"}} {
		if got := inbox(t, support(user)); !slices.Equal(got, want) {
			t.Errorf("inbox for user %q = %q, want %q", user, got, want)
		}
	}
	if _, err := support("ben").ResolveFlag(ctx, private.ID); !errors.Is(err, memory.ErrNotFound) {
		t.Errorf("resolving another user's flag: %v, want ErrNotFound", err)
	}
	for _, f := range must(support("ana").Flags(ctx)) {
		must(support("ana").ResolveFlag(ctx, f.ID))
	}
	if got := inbox(t, support("ana")); got != nil {
		t.Errorf("after resolving both, the inbox = %q", got)
	}
}

func TestOnlyOneOfRacingCallersResolvesAFlag(t *testing.T) {
	a := newProject(t).agent("red")
	for range 20 {
		id := must(a.RaiseFlag(t.Context(), agent.Flag{Message: "look"})).ID
		var running sync.WaitGroup
		var resolved atomic.Int32
		for range 8 {
			running.Go(func() {
				if _, err := a.ResolveFlag(t.Context(), id); err == nil {
					resolved.Add(1)
				} else if !errors.Is(err, memory.ErrNotFound) {
					t.Error(err)
				}
			})
		}
		if running.Wait(); resolved.Load() != 1 {
			t.Fatalf("%d callers resolved one flag, want 1", resolved.Load())
		}
	}
}

func TestAgentsSavingAtOnceLoseNothing(t *testing.T) {
	p := newProject(t)
	var running sync.WaitGroup
	for i := range 8 {
		running.Go(func() {
			must(p.agent("red").Save(t.Context(), fmt.Sprintf("FLAG for blue: flag %d\nPattern: Outbox\nDecision: number %[1]d", i), nil))
		})
	}
	running.Wait()
	if k, flags := must(p.agent("red").Knowledge(t.Context())), inbox(t, p.agent("blue")); len(flags) != 8 || len(k.Decisions) != 8 || k.Patterns["Outbox"] != 8 {
		t.Errorf("%d flags, %d decisions and a count of %d, want 8 of each", len(flags), len(k.Decisions), k.Patterns["Outbox"])
	}
}
