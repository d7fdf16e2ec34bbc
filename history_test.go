package memory_test

import (
	"testing"
	"time"

	"github.com/memory/memory"
)

func history(t *testing.T, v *memory.View, id string) (texts []string) {
	for _, f := range must(v.History(t.Context(), id)) {
		texts = append(texts, f.Text)
	}
	return texts
}

func TestReplaceAndRestore(t *testing.T) {
	m := open(t, nil)
	v := m.In(red)
	start := m.Now()
	linux := remember(t, v, "CI runs on Linux", memory.RememberOptions{Level: memory.Project, Pinned: true, Tags: []string{"ci"}})
	m.Advance(day)
	mac := must(v.Remember(t.Context(), "CI runs on macOS", &memory.RememberOptions{Replaces: linux}))
	if !mac.Pinned || len(mac.Tags) != 1 || mac.Owners[0].Level != memory.Project || mac.Replaces != linux || len(mac.Near) > 0 {
		t.Errorf("the replacement = %+v, want the old fact's pin, tag and owner", mac)
	}
	texts(t, "hits", recalled(t, m.In(blue), "CI runs"), "CI runs on macOS")
	fails(t, errOf(v.Remember(t.Context(), "CI runs on BSD", &memory.RememberOptions{Replaces: linux})), memory.ErrConflict, "replaced already")

	m.Advance(day)
	equal(t, "the restored id", must(v.Restore(t.Context(), linux)).ID, linux)
	texts(t, "facts after restoring", listed(t, v, nil), "CI runs on Linux")
	texts(t, "history", history(t, v, mac.ID), "CI runs on Linux", "CI runs on macOS", "CI runs on Linux")
	for days, want := range []string{"CI runs on Linux", "CI runs on macOS", "CI runs on Linux"} {
		asOf := memory.Filter{AsOf: start.Add(time.Duration(days) * day)}
		texts(t, "hits as of "+asOf.AsOf.String(), recalled(t, v, "CI runs", memory.RecallOptions{Filter: asOf}), want)
	}
}

func TestForgettingOneVersionKeepsTheRest(t *testing.T) {
	v := open(t, nil).In(red)
	one := remember(t, v, "one")
	two := remember(t, v, "two", memory.RememberOptions{Replaces: one})
	three := remember(t, v, "three", memory.RememberOptions{Replaces: two})
	check(v.Forget(t.Context(), two))
	texts(t, "history", history(t, v, one), "one", "three")
	check(v.Forget(t.Context(), three))
	texts(t, "facts", listed(t, v, nil))
	must(v.Restore(t.Context(), one))
	texts(t, "facts after restoring", listed(t, v, nil), "one")
	texts(t, "history after restoring", history(t, v, one), "one", "one")
}

func TestHistoryNeverMakesADuplicate(t *testing.T) {
	v := open(t, nil).In(red)
	old := remember(t, v, "old")
	current := remember(t, v, "current", memory.RememberOptions{Replaces: old})
	again := remember(t, v, "old")
	fails(t, errOf(v.Restore(t.Context(), old)), memory.ErrConflict, again)
	fails(t, errOf(v.Remember(t.Context(), "OLD", &memory.RememberOptions{Replaces: current})), memory.ErrConflict, again)
	equal(t, "replacing a fact by itself", remember(t, v, "Current", memory.RememberOptions{Replaces: current}), current)
	texts(t, "facts", listed(t, v, nil), "old", "current")
}

func TestAReplacementIsDrawnOnlyFromWhatItsWriterSees(t *testing.T) {
	m := open(t, nil)
	private, shared := remember(t, m.In(red), "red's own"), remember(t, m.In(red), "shared")
	must(m.In(red).Share(t.Context(), shared, memory.Project))
	for _, text := range []string{"shared", "reworded"} {
		opts := &memory.RememberOptions{Replaces: shared, DrawnFrom: []string{private}}
		fails(t, errOf(m.In(blue).Remember(t.Context(), text, opts)), memory.ErrNotFound, private)
	}
}
