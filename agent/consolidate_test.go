package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
	"github.com/memory/memory/embed"
	"github.com/memory/memory/memorytest"
)

const day = 24 * time.Hour

func TestConsolidateMergesOnlyRepeats(t *testing.T) {
	ctx, p := t.Context(), newProject(t)
	a := p.agent("red")
	must(a.AddKnowledge(ctx, agent.Knowledge{
		Conventions: []string{"CI runs on Linux.", "CI runs on **Linux**", "CI runs on macOS."},
		Patterns:    map[string]int{"Outbox": 3, "Outbox.": 4},
	}))
	got := must(a.Consolidate(ctx))
	k := must(a.Knowledge(ctx))
	if got.Merged != 2 || got.Compaction == nil || !slices.Equal(k.Conventions, []string{"CI runs on Linux.", "CI runs on macOS."}) || fmt.Sprint(k.Patterns) != "map[Outbox:7]" {
		t.Errorf("%+v left %+v", got, k)
	}
}

func TestSaveConsolidatesWeekly(t *testing.T) {
	p := newProject(t)
	var days []int
	for d := range 16 {
		if must(p.agent("red").Save(t.Context(), fmt.Sprint("Decision: number ", d), nil)).Consolidation != nil {
			days = append(days, d)
		}
		p.Advance(day)
	}
	if !slices.Equal(days, []int{7, 14}) {
		t.Errorf("consolidated on days %v, want 7 and 14", days)
	}
	p.Advance(200 * day)
	manual := agent.New(p.view("red"), &agent.Options{ManualConsolidation: true})
	if must(manual.Save(t.Context(), "", nil)).Consolidation != nil {
		t.Error("consolidated in spite of ManualConsolidation")
	}
	if got := strings.Count(must(manual.Load(t.Context(), "", nil)).Text, "number"); got != 16 {
		t.Errorf("after a long break the context has %d decisions, want 16", got)
	}
}

func TestPastOneMegabyteTheLeastRelevantGoCold(t *testing.T) {
	ctx, p := t.Context(), project{memorytest.New(t, &memory.Options{Embedder: embed.None})}
	a, v := p.agent("red"), p.view("red")
	var ids []string
	var consolidations []*agent.Consolidation
	for i := range 12 {
		note := fmt.Sprintf("note%d %s", i, strings.Repeat("x", 99_000))
		ids = append(ids, must(v.Remember(ctx, note, &memory.RememberOptions{Pinned: i == 0})).ID)
		must(v.Touch(ctx, ids[min(i, 1)]))
		if c := must(a.Save(ctx, "", nil)).Consolidation; c != nil {
			consolidations = append(consolidations, c)
		}
		p.Advance(time.Hour)
	}
	var cold []int
	for i, id := range ids {
		if must(v.Get(ctx, id)).Tier == memory.Cold {
			cold = append(cold, i)
		}
	}
	if len(consolidations) != 1 || consolidations[0].Demoted != 3 || !slices.Equal(cold, []int{2, 3, 4}) {
		t.Errorf("%d consolidations made notes %v cold, want one and 2, 3, 4", len(consolidations), cold)
	}
	if hits := must(v.Recall(ctx, "note2", nil)).Hits; len(hits) == 0 || hits[0].ID != ids[2] {
		t.Error("a cold note is not found")
	}
}
