package memory_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/memory/memory"
)

type counts = map[memory.Level]int

// byID returns the error of every call that takes an id.
func byID(t *testing.T, v *memory.View, id string) []error {
	ctx := t.Context()
	return []error{
		errOf(v.Update(ctx, id, memory.Edit{Text: new("changed")})), errOf(v.Touch(ctx, id)), errOf(v.Share(ctx, id, "")),
		errOf(v.Restore(ctx, id)), errOf(v.Remember(ctx, "changed", &memory.RememberOptions{Replaces: id})), v.Forget(ctx, id), v.Erase(ctx, id),
	}
}

func TestPrivateFactsStayPrivate(t *testing.T) {
	m := open(t, nil)
	id := remember(t, m.In(red), "plum-7741")
	for _, scope := range []memory.Scope{blue, {Project: "shop"}, {Agent: "Red"}, {User: "red"}, {Agent: "%"}} {
		v := m.In(scope)
		texts(t, "hits", recalled(t, v, "plum-7741"))
		texts(t, "facts", listed(t, v, nil))
		for _, err := range append(byID(t, v, id), errOf(v.Get(t.Context(), id)), errOf(v.History(t.Context(), id))) {
			fails(t, err, memory.ErrNotFound, id)
		}
		equal(t, "cleared", must(v.Drop(t.Context())), 0)
	}
	nobody := m.In(memory.Scope{})
	for _, err := range append(byID(t, nobody, id), errOf(nobody.Recall(t.Context(), "plum", nil)), errOf(nobody.Count(t.Context(), nil)),
		errOf(nobody.Drop(t.Context())), errOf(nobody.Relevant(t.Context(), 0)), errOf(nobody.State(t.Context(), "key"))) {
		fails(t, err, memory.ErrInvalid, "scope is empty")
	}
	texts(t, "the owner's facts in another project", listed(t, m.In(memory.Scope{Agent: "red", Project: "other"}), nil), "plum-7741")
}

func TestOwnersKeepTheirOwnCopies(t *testing.T) {
	m := open(t, nil)
	first := remember(t, m.In(red), "Lint before commit")
	second := must(m.In(blue).Remember(t.Context(), "Lint before commit", nil))
	if second.ID == first || second.Duplicate || len(second.Near) > 0 {
		t.Errorf("blue's copy = %+v, want no sign of red's", second)
	}
	check(m.In(red).Forget(t.Context(), first))
	texts(t, "blue's facts", listed(t, m.In(blue), nil), "Lint before commit")
}

func TestAttributesCannotMoveAFact(t *testing.T) {
	m := open(t, nil)
	id := remember(t, m.In(red), "mine")
	updated := must(m.In(red).Update(t.Context(), id, memory.Edit{Attributes: map[string]string{"agent_id": "blue", "scope": "project"}}))
	equal(t, "owners", updated.Owners, []memory.Owner{{Level: memory.Agent, Name: "red"}})
	texts(t, "blue's facts", listed(t, m.In(blue), nil))
}

func TestWritesGoToTheNarrowestNamedLevel(t *testing.T) {
	m := open(t, nil)
	for scope, want := range map[memory.Scope]memory.Level{
		{User: "u", Agent: "a", Team: "t", Project: "p"}: memory.User,
		{Agent: "a", Project: "p"}:                       memory.Agent,
		{Team: "t", Project: "p"}:                        memory.Team,
		{Project: "p"}:                                   memory.Project,
	} {
		equal(t, fmt.Sprint("the level for ", scope), must(m.In(scope).Remember(t.Context(), "x", nil)).Owners[0].Level, want)
	}
	remember(t, m.In(red), "the project's own team", memory.RememberOptions{Level: memory.Team})
	texts(t, "a teammate's facts", listed(t, m.In(blue).At(memory.Team), nil), "the project's own team")
	texts(t, "a team named like the project", listed(t, m.In(memory.Scope{Team: "shop"}), nil))
}

func TestSharing(t *testing.T) {
	m := open(t, nil)
	r, b := m.In(red), m.In(blue)
	id := remember(t, r, "Use UTC")
	must(r.Share(t.Context(), id, memory.Project))
	equal(t, "red's counts", must(r.Count(t.Context(), nil)), counts{memory.Agent: 1, memory.Team: 0, memory.Project: 1})
	texts(t, "red's hits", recalled(t, r, "UTC"), "Use UTC")

	edited := must(b.Update(t.Context(), id, memory.Edit{Text: new("Use UTC everywhere")}))
	equal(t, "the owners that blue sees", edited.Owners, []memory.Owner{{Level: memory.Project, Name: "shop"}})
	texts(t, "red's own facts", listed(t, r.At(memory.Agent), nil), "Use UTC everywhere")
	fails(t, errOf(b.Share(t.Context(), remember(t, b, "use utc everywhere"), memory.Project)), memory.ErrConflict, id)

	must(r.Unshare(t.Context(), id, memory.Project))
	fails(t, errOf(b.Get(t.Context(), id)), memory.ErrNotFound, id)
	fails(t, errOf(r.Unshare(t.Context(), id, memory.Agent)), memory.ErrConflict, "only owner")

	must(r.Share(t.Context(), id, memory.Team))
	check(b.Forget(t.Context(), id))
	equal(t, "red's counts after blue forgot", must(r.Count(t.Context(), nil)), counts{memory.Agent: 1, memory.Team: 0, memory.Project: 0})
}

func TestReadOnlyLevels(t *testing.T) {
	m := open(t, nil)
	id := remember(t, m.In(red), "Project rule", memory.RememberOptions{Level: memory.Project})
	v := m.In(red).ReadOnly(memory.Project)
	for _, err := range append(byID(t, v, id), errOf(v.Remember(t.Context(), "x", &memory.RememberOptions{Level: memory.Project})),
		errOf(v.At(memory.Project).Drop(t.Context())), errOf(v.ReadOnly().Remember(t.Context(), "x", nil))) {
		fails(t, err, memory.ErrReadOnly, "read-only")
	}
	equal(t, "writable levels", v.Writable(), []memory.Level{memory.Agent, memory.Team})

	must(m.In(red).Share(t.Context(), id, memory.Agent))
	check(v.Forget(t.Context(), id))
	equal(t, "owners after forgetting", must(v.Get(t.Context(), id)).Owners, []memory.Owner{{Level: memory.Project, Name: "shop"}})
}

func TestDroppingAnOwnerLeavesNoOrphan(t *testing.T) {
	m := open(t, nil)
	v := m.In(red)
	must(v.Share(t.Context(), remember(t, v, "shared"), memory.Project))
	remember(t, v, "new", memory.RememberOptions{Replaces: remember(t, v, "old")})
	remember(t, v, "step", memory.RememberOptions{Thread: "run"})
	check(v.UpdateState(t.Context(), "key", func(json.RawMessage) (json.RawMessage, error) { return []byte("1"), nil }))

	equal(t, "cleared", must(v.Drop(t.Context())), 4)
	texts(t, "facts", listed(t, v, nil), "shared")
	equal(t, "state", must(v.State(t.Context(), "key")), nil)
	stats := must(m.Stats(t.Context()))
	equal(t, "facts in the store", stats.Facts+stats.Replaced, 1)
}

func TestRelevantSharesItsLimit(t *testing.T) {
	m := open(t, nil)
	v := m.In(red)
	remember(t, v, "long forgotten")
	m.Advance(100 * day)
	for level, n := range (counts{memory.Agent: 40, memory.Team: 2, memory.Project: 40}) {
		var drafts []memory.Draft
		for i := range n {
			drafts = append(drafts, memory.Draft{Text: fmt.Sprint(level, " ", i), RememberOptions: memory.RememberOptions{Level: level}})
		}
		must(v.RememberAll(t.Context(), drafts))
	}
	for limit, want := range map[int]counts{0: {"agent": 14, "team": 2, "project": 14}, 2: {"agent": 1, "team": 1}, 500: {"agent": 40, "team": 2, "project": 40}} {
		got := counts{}
		for level, facts := range must(v.Relevant(t.Context(), limit)) {
			got[level] = len(facts)
		}
		equal(t, fmt.Sprint("with limit ", limit), got, want)
	}
	equal(t, "the first", must(v.Relevant(t.Context(), 0))[memory.Agent][0].Text, "agent 39")
}
