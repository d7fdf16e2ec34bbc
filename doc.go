// Package memory gives an agent a long-term memory in one SQLite file, with no
// cgo, daemon or API key.
//
//	m, err := memory.Open(ctx, "memory.db", nil)
//	v := m.In(memory.Scope{Project: "shop", Agent: "reviewer"})
//	saved, err := v.Remember(ctx, "API tokens expire after 1 hour", nil)
//	found, err := v.Recall(ctx, "how long is a login valid?", nil)
//	known, err := v.Context(ctx, "add refresh tokens", nil)
//
// Six types explain it: a [Memory] holds each [Fact], a [Scope] gives a [View] of
// some of them, a [Filter] selects among those, and a [Policy] lets them fade. Most
// others are the options or the result of one call. Nil options mean the defaults.
// A call that worked less well than it might have sets its result's Warning.
//
// # Facts and owners
//
// A fact is the one thing that is stored and searched. It is kept once and
// linked to one or more owners: a user, an agent, a team or a project. A scope
// says who is asking, and its view sees the facts of those owners and no
// others. Work on the whole store, such as [Memory.Compact], is on the Memory.
//
// # Finding
//
// [View.Recall] searches by keywords and by meaning, and [View.Context] fills a
// prompt within a budget. The embedding model is fetched when first needed and
// runs in this process. Without it, writes still land and search uses keywords.
//
// # Fading
//
// An unused fact loses relevance and passes from hot through warm to cold. A cold
// fact is still found, and a use revives it. Time alone deletes nothing but
// facts that were given an expiry.
//
// # Threads
//
// Facts may form an ordered thread, and search then uses their neighbours. A
// conversation is a thread of messages ([RememberOptions.Thread]), a document one
// of chunks ([View.Ingest]), and a run one of steps ([View.RecordStep]).
//
// # Language models
//
// None is needed. With a [LanguageModel], [RememberOptions.Extract] words its
// facts, [View.Ask] its answers and [View.Resume] its summaries. Without, they quote.
//
// # Concurrency
//
// Any number of goroutines and processes may use one store. A write is on disk
// when its call returns, and shows in everyone's next call.
package memory
