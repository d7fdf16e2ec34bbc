package browsertest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
	"github.com/memory/memory/memorytest"
)

const day = 24 * time.Hour

// shopFacts are made up. Each is stored two days after the one before it.
const shopFacts = `architecture|The first prototype kept carts in browser storage
context|The summer sale doubled traffic for three days
convention|Branches are named after their ticket
pattern|Handlers return errors and never write them
context|Refresh tokens are rotated on every use, and revoked at logout
architecture|Product images are resized when they are uploaded
context|The payment sandbox resets every Sunday night
convention|Migrations never drop a column in the release that stops using it
pattern|Webhooks are acknowledged first and processed from a queue
architecture|Sessions live in Redis, so any web server can answer any request
convention|Money is stored in whole cents, never as a float
context|Five failed sign-ins lock an account for 15 minutes
pattern|Refund jobs carry an idempotency key and are safe to retry
architecture|Search runs on a read replica that may lag by a second
convention|Feature flags are removed within two releases
context|Staging uses port 6543 and is rebuilt on Mondays
pattern|Stock is reserved at checkout and released after 20 minutes
architecture|Orders are sharded by customer
convention|Every public endpoint needs a contract test`

// stockShop fills a memory with six weeks in the life of a project.
func stockShop(t *testing.T, m *memorytest.Memory) {
	ctx, shop := t.Context(), m.In(memory.Scope{Project: "shop"})
	note := func(text string, opts memory.RememberOptions) string {
		return must(shop.Remember(ctx, text, &opts)).ID
	}
	tokens := note("API tokens expire after 24 hours", memory.RememberOptions{Category: "architecture", Author: "omar"})
	must(shop.Ingest(ctx, "checkout.md", strings.NewReader("# Checkout\n\nGuests can pay without an account.\n\n## Limits\n\nA cart holds at most 50 items.\n"), nil))
	for i, line := range strings.Split(shopFacts, "\n") {
		category, text, _ := strings.Cut(line, "|")
		note(text, memory.RememberOptions{Category: category, Author: []string{"ana", "omar", "reviewer"}[i%3], Pinned: i == 10})
		if m.Advance(2 * day); i == 13 {
			note("API tokens expire after 1 hour", memory.RememberOptions{Replaces: tokens, Author: "ana", Tags: []string{"auth"}})
		}
	}
	must(shop.RecordStep(ctx, "move-orders", memory.Step{Objective: "Move orders to the new cluster", Action: "Dump the orders table", Result: "812,004 rows"}))
	must(shop.RecordStep(ctx, "move-orders", memory.Step{Action: "Load the dump", Context: "Second try", Result: "The disk is full"}))
	reviewer := m.In(memory.Scope{Agent: "reviewer", Project: "shop"})
	must(agent.New(reviewer, nil).RaiseFlag(ctx, agent.Flag{Target: "billing", Priority: agent.PriorityHigh, Message: "Refunds skip the audit log"}))
	for i := range 45 {
		must(reviewer.Remember(ctx, fmt.Sprintf("Review %d found nothing", i+1), nil))
	}
	must(m.In(memory.Scope{User: "ana"}).Remember(ctx, "Hi! I work from Porto. My team owns billing.", &memory.RememberOptions{Extract: true}))
	must(m.In(memory.Scope{Team: "payments"}).Remember(ctx, "Releases go out on Tuesdays", nil))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
