package memory_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
)

// openExample searches by keywords only, so that the examples need no model.
func openExample() (context.Context, *memory.Memory) {
	ctx := context.Background()
	return ctx, must(memory.Open(ctx, ":memory:", &memory.Options{Embedder: embed.None}))
}

// One turn of a chat, for one of many users.
func Example_chat() {
	ctx, m := openExample()
	defer m.Close()
	turn := func(user, said string) {
		v := m.In(memory.Scope{User: user, Agent: "support", Project: "shop"})

		// Read first, or the message would match itself.
		known := must(v.Context(ctx, said, &memory.ContextOptions{QueryOnly: true}))
		reply := fmt.Sprintf("%d memories bear on that.", len(known.Entries)) // a model would be given known.Text

		// At refuses an empty user, whose words would otherwise go to the agent.
		must(v.At(memory.User).RememberAll(ctx, []memory.Draft{
			{Text: said, RememberOptions: memory.RememberOptions{Thread: "chat", Extract: true}},
			{Text: reply, RememberOptions: memory.RememberOptions{Thread: "chat", Kind: memory.KindMessage, Author: "support"}},
		}))
		fmt.Println(user, "is told of Porto:", strings.Contains(known.Text, "Porto"))
	}
	turn("ana", "Hi! I live in Porto.")
	turn("ana", "Do you deliver where I live?")
	turn("ben", "Do you deliver where I live?")
	// Output:
	// ana is told of Porto: false
	// ana is told of Porto: true
	// ben is told of Porto: false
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

func ExampleView_RememberAll() {
	ctx, m := openExample()
	defer m.Close()
	ana := m.In(memory.Scope{User: "ana"})
	turn := func(author, text string) memory.Draft {
		return memory.Draft{Text: text, RememberOptions: memory.RememberOptions{Kind: memory.KindMessage, Thread: "chat", Author: author}}
	}
	for _, saved := range must(ana.RememberAll(ctx, []memory.Draft{turn("bot", "Where do you live?"), turn("ana", "In Porto.")})) {
		fmt.Println(saved.Position, saved.Author, saved.Text)
	}
	// Output:
	// 1 bot Where do you live?
	// 2 ana In Porto.
}

func ExampleView_Get() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "ops"})
	saved := must(v.Remember(ctx, "Logs go to stdout.", nil))

	must(v.Touch(ctx, saved.ID)) // a use, which Get is not
	fact := must(v.Get(ctx, saved.ID))
	fmt.Println(fact.Text, fact.Tier, fact.AccessCount)
	// Output: Logs go to stdout. hot 1
}

func ExampleView_ReadOnly() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "shop", Agent: "intern"}).ReadOnly(memory.Team, memory.Project)

	_, err := v.Remember(ctx, "Tests are optional.", &memory.RememberOptions{Level: memory.Project})
	fmt.Println(v.Writable(), errors.Is(err, memory.ErrReadOnly))
	// Output: [agent] true
}

func ExampleView_Restore() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "ops"})
	old := must(v.Remember(ctx, "CI runs on Linux.", nil))
	must(v.Remember(ctx, "CI runs on macOS.", &memory.RememberOptions{Replaces: old.ID}))

	must(v.Restore(ctx, old.ID))
	fmt.Println(must(v.Recall(ctx, "CI", nil)).Hits[0].Text)
	// Output: CI runs on Linux.
}

func ExampleView_Clear() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Agent: "reviewer"})
	must(v.Remember(ctx, "The build is red.", &memory.RememberOptions{Category: memory.CategoryTemporary}))
	must(v.Remember(ctx, "Logs go to stdout.", nil))

	fmt.Println(must(v.Clear(ctx, &memory.Filter{Categories: []string{memory.CategoryTemporary}})), "cleared")
	// Output: 1 cleared
}

func ExampleView_Drop() {
	ctx, m := openExample()
	defer m.Close()
	ana := m.In(memory.Scope{User: "ana", Project: "shop"})
	must(ana.Remember(ctx, "Lives in Porto.", nil))
	must(ana.At(memory.Project).Remember(ctx, "Prices are in cents.", nil))

	must(ana.At(memory.User).Drop(ctx))
	fmt.Println(must(ana.Count(ctx, nil)))
	// Output: map[project:1 team:0 user:0]
}

func ExampleView_Erase() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{User: "ana"})
	old := must(v.Remember(ctx, "Lives in Porto.", nil))
	current := must(v.Remember(ctx, "Lives in Oslo.", &memory.RememberOptions{Replaces: old.ID}))

	check(v.Erase(ctx, current.ID))
	_, err := v.Get(ctx, old.ID)
	fmt.Println("its history is gone too:", errors.Is(err, memory.ErrNotFound))
	// Output: its history is gone too: true
}

func ExampleView_Explain() {
	ctx, m := openExample()
	defer m.Close()
	v := m.In(memory.Scope{Project: "shop"})
	must(v.Remember(ctx, "Refunds need two approvals.", nil))
	emails := must(v.Remember(ctx, "Refund emails are plain text.", nil))

	x := must(v.Explain(ctx, "who approves refunds?", emails.ID, &memory.RecallOptions{Limit: 1}))
	fmt.Println(x.Returned, "-", x.Reason)
	// Output: false - it is number 2, and better hits fill the limit
}

func ExampleMask() {
	fmt.Println(memory.Mask("Staging is at postgres://app:hunter2@db.example/shop; its password is rotated monthly."))
	// Output: Staging is at postgres://app:[redacted]@db.example/shop; its password is rotated monthly.
}
