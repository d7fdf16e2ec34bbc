// Package memory gives an agent a long-term memory in one SQLite file, with no
// cgo, daemon or API key.
//
//	m, err := memory.Open(ctx, "memory.db", nil)
//	v := m.In(memory.Scope{Project: "shop", Agent: "reviewer"})
//	saved, err := v.Remember(ctx, "API tokens expire after 1 hour", nil)
//	found, err := v.Recall(ctx, "how long is a login valid?", nil)
//
// # Facts and owners
//
// A [Fact] is the one thing that is stored and searched. It is kept once and
// linked to one or more owners: a user, an agent, a team or a project. A [Scope]
// says who is asking, and its [View] sees the facts of those owners and no
// others. Work on the whole store, such as [Memory.Compact], is on [Memory].
//
// # Finding
//
// [View.Recall] searches by keywords and by meaning. The embedding model is
// fetched when first needed and runs in this process. Without it, writes still
// land, search uses keywords, and results carry a warning.
//
// # Fading
//
// An unused fact loses relevance and passes from hot through warm to cold, as
// the store's [Policy] says. A cold fact is still found, and a use revives it.
// Time alone deletes nothing but facts that were given an expiry.
//
// # Concurrency
//
// Any number of goroutines and processes may use one store. A write is on disk
// when its call returns, and shows in everyone's next call.
package memory
