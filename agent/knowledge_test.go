package agent_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
)

func TestTaughtKnowledgeComesBackAndIsSearchable(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	then := time.Date(2029, 5, 6, 0, 0, 0, 0, time.UTC)
	want := agent.Knowledge{
		Module:      agent.Module{Path: "src/billing", Type: "service", Framework: "chi", Version: "2.1"},
		KeyFiles:    []string{"src/billing/invoice.go"},
		Conventions: []string{"Amounts are integer cents.", "Handlers stay thin."},
		Decisions:   []agent.Decision{{Date: then, Decision: "Round half to even", Rationale: "auditors expect it"}},
		Patterns:    map[string]int{"Repository": 15, "Outbox": 1},
		Warnings:    []string{"The sandbox drops webhooks."},
		Notes:       []string{"Invoices are numbered per tenant."},
		History: []agent.Action{{
			Time: then, Action: "Added refunds", Details: json.RawMessage(`{"lines":40}`), Files: []string{"a, b.go", "c.go"}, Success: new(false),
		}},
		Updated: p.Now(),
	}
	a := p.agent("billing")
	must(a.AddKnowledge(ctx, want))
	for _, again := range must(a.AddKnowledge(ctx, want)) {
		if !again.Duplicate {
			t.Errorf("teaching again added %q", again.Text)
		}
	}
	if got := must(a.Knowledge(ctx)); !reflect.DeepEqual(got, want) {
		t.Errorf("Knowledge\n got %+v\nwant %+v", got, want)
	}
	for _, query := range []string{"auditors", "invoice.go", "outbox", "refunds", "chi"} {
		if len(must(p.view("billing").Recall(ctx, query, nil)).Hits) == 0 {
			t.Errorf("nothing found for %q", query)
		}
	}
}

func TestNewModuleReplacesTheOld(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	a, want := p.agent("billing"), agent.Module{Path: "billing", Version: "2"}
	must(a.AddKnowledge(ctx, agent.Knowledge{Module: agent.Module{Path: "billing", Framework: "chi", Version: "1"}}))
	must(a.AddKnowledge(ctx, agent.Knowledge{Module: want}))
	if got, all := must(a.Knowledge(ctx)).Module, texts(t, p.view("billing"), nil); got != want || len(all) != 1 {
		t.Errorf("module = %+v from facts %q, want only %+v", got, all, want)
	}
}

func TestHistoryKeepsTheLastHundredActions(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	var actions []agent.Action
	for i := range 130 {
		actions = append(actions, agent.Action{Time: p.Now().Add(time.Duration(i-130) * time.Hour), Action: fmt.Sprint("action ", i)})
	}
	must(p.agent("billing").AddKnowledge(ctx, agent.Knowledge{History: actions[110:]}))
	must(p.agent("billing").AddKnowledge(ctx, agent.Knowledge{History: actions[:110]}))
	got := must(p.agent("billing").Knowledge(ctx)).History
	if stored := len(texts(t, p.view("billing"), nil)); stored != 100 || got[0].Action != "action 30" || got[99].Action != "action 129" {
		t.Errorf("%d actions from %q to %q, want 100 from 30 to 129", stored, got[0].Action, got[len(got)-1].Action)
	}
}

func TestKnowledgeOfOneUserStaysWithThatUser(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	in := func(user, name string) *agent.Agent {
		return agent.New(p.In(memory.Scope{User: user, Agent: name}), nil)
	}
	must(in("", "support").AddKnowledge(ctx, agent.Knowledge{Notes: []string{"common"}}))
	must(in("ana", "support").AddKnowledge(ctx, agent.Knowledge{Notes: []string{"private"}}))
	for who, want := range map[[2]string][]string{
		{"ana", "support"}: {"common", "private"}, {"bo", "support"}: {"common"}, {"", "support"}: {"common"}, {"ana", "sales"}: {},
	} {
		if got := must(in(who[0], who[1]).Knowledge(ctx)).Notes; !reflect.DeepEqual(got, want) {
			t.Errorf("notes of %q = %q, want %q", who, got, want)
		}
	}
}
