package memory_test

import (
	"context"
	"fmt"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
)

func ExampleView_Remember_extract() {
	ctx := context.Background()
	m := must(memory.Open(ctx, ":memory:", &memory.Options{Embedder: embed.None}))
	defer m.Close()
	ana := m.In(memory.Scope{User: "ana"})

	message := must(ana.Remember(ctx, "Hi! I'm vegetarian. My sister lives in Porto. Any dinner ideas?", &memory.RememberOptions{Extract: true}))
	for _, fact := range message.Extracted {
		fmt.Println(fact.Text)
	}
	fmt.Println("by", message.Method)
	// Output:
	// I'm vegetarian.
	// My sister lives in Porto.
	// by rules
}

func ExampleView_Ask() {
	ctx := context.Background()
	m := must(memory.Open(ctx, ":memory:", &memory.Options{Embedder: embed.None}))
	defer m.Close()
	ops := m.In(memory.Scope{Project: "ops"})
	must(ops.Remember(ctx, "Staging uses port 6543.", nil))

	fmt.Println(must(ops.Ask(ctx, "Which port does staging use?", nil)).Text)
	fmt.Println(must(ops.Ask(ctx, "How long do tortoises live?", nil)).Text)
	// Output:
	// Staging uses port 6543.
	// Memory holds no answer to this.
}

func ExampleView_Resume() {
	ctx := context.Background()
	m := must(memory.Open(ctx, ":memory:", &memory.Options{Embedder: embed.None}))
	defer m.Close()
	dba := m.In(memory.Scope{Agent: "dba"})
	must(dba.RecordStep(ctx, "move-orders", memory.Step{Objective: "Move orders to the new cluster", Action: "Dump the table", Result: "812 rows"}))
	must(dba.RecordStep(ctx, "move-orders", memory.Step{Action: "Load the dump", Result: "disk full"}))

	run := must(dba.Resume(ctx, "move-orders"))
	fmt.Println(run.Summary)
	fmt.Println("next:", run.Next)
	// Output:
	// Objective: Move orders to the new cluster
	// 1. Dump the table → 812 rows
	// 2. Load the dump → disk full
	// next: 3
}
