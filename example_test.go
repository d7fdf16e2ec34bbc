package memory_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
)

// openExample searches by keywords only, so that the examples need no model.
func openExample() (context.Context, *memory.Memory) {
	ctx := context.Background()
	return ctx, must(memory.Open(ctx, ":memory:", &memory.Options{Embedder: embed.None}))
}

func ExampleOpen() {
	ctx := context.Background()
	m, err := memory.Open(ctx, ":memory:", nil) // or a path, such as "memory.db"
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	fmt.Println(must(m.Stats(ctx)).Facts, "facts")
	// Output: 0 facts
}

func ExampleMemory_In() {
	ctx, m := openExample()
	defer m.Close()
	ana := m.In(memory.Scope{User: "ana", Agent: "support"})
	ben := m.In(memory.Scope{User: "ben", Agent: "support"})

	saved := must(ana.Remember(ctx, "Prefers email to phone calls.", nil))
	_, err := ben.Get(ctx, saved.ID)
	fmt.Println(saved.Owners[0].Level, errors.Is(err, memory.ErrNotFound))
	// Output: user true
}

func ExampleView_Remember() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "billing"})

	must(v.Remember(ctx, "Invoices round half to even.", &memory.RememberOptions{Category: memory.CategoryConvention}))
	again := must(v.Remember(ctx, "invoices round half to EVEN.", &memory.RememberOptions{Tags: []string{"money"}}))
	fmt.Println(again.Duplicate, again.Text, again.Category, again.Tags)
	// Output: true Invoices round half to even. convention [money]
}

func ExampleView_Recall() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "billing"})
	must(v.RememberAll(ctx, []memory.Draft{{Text: "Invoices round half to even."}, {Text: "Refunds need two approvals."}}))

	for _, hit := range must(v.Recall(ctx, "who approves a refund?", nil)).Hits {
		fmt.Println(hit.Text)
	}
	// Output: Refunds need two approvals.
}

func ExampleView_Facts() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "billing"})
	must(v.Remember(ctx, "Amounts are stored in cents.", &memory.RememberOptions{Tags: []string{"db"}}))
	must(v.Remember(ctx, "Refunds need two approvals.", nil))

	for fact, err := range v.Facts(ctx, &memory.Filter{Tags: []string{"db"}}) {
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(fact.Text)
	}
	// Output: Amounts are stored in cents.
}

func ExampleView_Update() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "ops"})
	saved := must(v.Remember(ctx, "Staging uses port 6534.", nil))

	fixed := must(v.Update(ctx, saved.ID, memory.Edit{Text: new("Staging uses port 6543."), Pinned: new(true)}))
	fmt.Println(fixed.Text, fixed.Pinned)
	// Output: Staging uses port 6543. true
}

func ExampleView_Share() {
	ctx, m := openExample()
	defer m.Close()
	reviewer := m.In(memory.Scope{Project: "shop", Agent: "reviewer"})
	tester := m.In(memory.Scope{Project: "shop", Agent: "tester"})

	saved := must(reviewer.Remember(ctx, "Lint before each commit.", nil))
	must(reviewer.Share(ctx, saved.ID, memory.Project))
	fmt.Println(must(tester.Get(ctx, saved.ID)).Text)
	// Output: Lint before each commit.
}

func ExampleView_History() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "ops"})
	old := must(v.Remember(ctx, "CI runs on Linux.", nil))
	must(v.Remember(ctx, "CI runs on macOS.", &memory.RememberOptions{Replaces: old.ID}))

	for _, version := range must(v.History(ctx, old.ID)) {
		fmt.Println(version.Text, "Current:", version.Replaced.IsZero())
	}
	// Output:
	// CI runs on Linux. Current: false
	// CI runs on macOS. Current: true
}

func ExampleView_Forget() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{User: "ana"})
	saved := must(v.Remember(ctx, "Lives in Porto.", nil))

	check(v.Forget(ctx, saved.ID))
	fmt.Println(must(v.Count(ctx, nil)))
	// Output: map[user:0]
}

func ExampleMemory_Compact() {
	ctx, now := context.Background(), time.Now()
	m := must(memory.Open(ctx, ":memory:", &memory.Options{Embedder: embed.None, Now: func() time.Time { return now }}))
	defer m.Close()
	v := m.In(memory.Scope{Project: "ops"})
	must(v.Remember(ctx, "The build is red.", &memory.RememberOptions{TTL: time.Hour}))
	idle := must(v.Remember(ctx, "Staging is rebuilt on Mondays.", nil))

	now = now.AddDate(1, 0, 0)
	fmt.Println("expired:", must(m.Compact(ctx, nil)).Expired)
	fmt.Println("the other is", must(v.Get(ctx, idle.ID)).Tier)
	// Output:
	// expired: 1
	// the other is cold
}
