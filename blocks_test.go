package memory_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/memory/memory"
)

func TestBlocksKeepTheLastDistinctItems(t *testing.T) {
	v := open(t, nil).In(red)
	for i := range 25 {
		must(v.UpdateBlocks(t.Context(), func(b *memory.Blocks) {
			item := fmt.Sprint("item ", i)
			b.KeyFacts, b.RecentFiles, b.Decisions = append(b.KeyFacts, item), append(b.RecentFiles, item), append(b.Decisions, item)
		}))
	}
	saved := must(v.UpdateBlocks(t.Context(), func(b *memory.Blocks) {
		b.KeyFacts, b.RecentFiles = append(b.KeyFacts, "ITEM  20"), append(b.RecentFiles, "ITEM 24", "item 10")
	}))
	equal(t, "blocks read back", must(v.Blocks(t.Context())), saved)
	texts(t, "key facts", saved.KeyFacts,
		"item 15", "item 16", "item 17", "item 18", "item 19", "item 21", "item 22", "item 23", "item 24", "ITEM  20")
	texts(t, "the last files", saved.RecentFiles[17:], "item 24", "ITEM 24", "item 10")
	equal(t, "decisions", len(saved.Decisions), 10)
}

func TestResetKeepsTaskAndKeyFacts(t *testing.T) {
	v := open(t, nil).In(red)
	task := memory.Task{ID: "T-1", Title: "Add refunds", AcceptanceCriteria: []string{"Money returns"}}
	must(v.UpdateBlocks(t.Context(), func(b *memory.Blocks) {
		*b = memory.Blocks{Task: task, KeyFacts: []string{"k"}, RecentFiles: []string{"f"}, Decisions: []string{"d"}}
	}))
	equal(t, "after a reset", must(v.UpdateBlocks(t.Context(), (*memory.Blocks).Reset)),
		memory.Blocks{Task: task, KeyFacts: []string{"k"}, RecentFiles: []string{}, Decisions: []string{}})
}

func TestBlocksBelongToOneOwner(t *testing.T) {
	m := open(t, nil)
	setTask := func(b *memory.Blocks) { b.Task.Title = "plum-7741" }
	must(m.In(red).UpdateBlocks(t.Context(), setTask))
	equal(t, "blue's task", must(m.In(blue).Blocks(t.Context())).Task, memory.Task{})
	equal(t, "blue's context", must(m.In(blue).Context(t.Context(), "", nil)).Text, "")
	fails(t, errOf(m.In(red).ReadOnly().UpdateBlocks(t.Context(), setTask)), memory.ErrReadOnly, "agent")
	fails(t, errOf(m.In(memory.Scope{}).Blocks(t.Context())), memory.ErrInvalid, "scope is empty")

	must(m.In(red).Drop(t.Context()))
	equal(t, "a dropped owner's task", must(m.In(red).Blocks(t.Context())).Task, memory.Task{})
}

func TestBadBlocksAreRefused(t *testing.T) {
	v := open(t, nil).In(red)
	for cause, bad := range map[string]memory.Blocks{
		"title is blank":    {Task: memory.Task{ID: "T-1"}},
		"key fact is blank": {KeyFacts: []string{"fine", " "}},
		"64 KiB":            {Decisions: []string{strings.Repeat("x", 70_000)}},
		"UTF-8":             {RecentFiles: []string{"\xff"}},
	} {
		fails(t, errOf(v.UpdateBlocks(t.Context(), func(b *memory.Blocks) { *b = bad })), memory.ErrInvalid, cause)
	}
	equal(t, "key facts", must(v.Blocks(t.Context())).KeyFacts, []string{})
}

func TestConcurrentBlockUpdatesAllLand(t *testing.T) {
	v := open(t, nil).In(red)
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			must(v.UpdateBlocks(t.Context(), func(b *memory.Blocks) { b.Decisions = append(b.Decisions, fmt.Sprint(i)) }))
		})
	}
	writers.Wait()
	equal(t, "decisions", len(must(v.Blocks(t.Context())).Decisions), 8)
}
