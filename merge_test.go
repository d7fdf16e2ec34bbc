package memory_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/memorytest"
)

func TestDemoteSparesPinnedSharedAndForeignFacts(t *testing.T) {
	ctx, m := t.Context(), memorytest.New(t, nil)
	red, blue := m.In(memory.Scope{Agent: "red", Project: "shop"}), m.In(memory.Scope{Agent: "blue"})
	plain := must(red.Remember(ctx, "Logs go to stdout.", nil))
	pinned := must(red.Remember(ctx, "Never force-push.", &memory.RememberOptions{Pinned: true}))
	shared := must(red.Share(ctx, must(red.Remember(ctx, "CI runs on Linux.", nil)).ID, memory.Project))
	foreign := must(blue.Remember(ctx, "Lint before commit.", nil))

	if got := must(red.Demote(ctx, plain.ID, pinned.ID, shared.ID, foreign.ID, "no-such-id")); got != 1 {
		t.Errorf("demoted %d, want 1", got)
	}
	got := []memory.Tier{must(red.Get(ctx, plain.ID)).Tier, must(red.Get(ctx, shared.ID)).Tier, must(blue.Get(ctx, foreign.ID)).Tier, must(red.Touch(ctx, plain.ID)).Tier}
	if want := []memory.Tier{memory.Cold, memory.Hot, memory.Hot, memory.Hot}; !slices.Equal(got, want) {
		t.Errorf("tiers of the plain, shared, foreign and revived fact = %v, want %v", got, want)
	}
}

func TestMergeKeepsLabelsAndYieldsToAnEdit(t *testing.T) {
	ctx := t.Context()
	v := memorytest.New(t, nil).In(memory.Scope{Agent: "red", Project: "shop"})
	kept := must(v.Remember(ctx, "Use tabs.", nil)).Fact
	repeat := must(v.Remember(ctx, "Use tabs", &memory.RememberOptions{Pinned: true, Tags: []string{"style"}})).Fact
	edited := must(v.Remember(ctx, "Use **tabs**", nil)).Fact
	must(v.Update(ctx, edited.ID, memory.Edit{Text: new("Use spaces in YAML.")}))
	wider := must(v.Remember(ctx, "Use tabs!", &memory.RememberOptions{Level: memory.Project})).Fact

	for _, f := range []memory.Fact{edited, wider} {
		if _, err := v.Merge(ctx, kept, f); !errors.Is(err, memory.ErrConflict) {
			t.Errorf("merging %q: %v, want ErrConflict", f.Text, err)
		}
	}
	if got := must(v.Merge(ctx, kept, repeat)); !got.Pinned || !slices.Equal(got.Tags, []string{"style"}) {
		t.Errorf("the fact kept has pin %v and tags %v, want the repeat's", got.Pinned, got.Tags)
	}
	if _, err := v.Get(ctx, repeat.ID); !errors.Is(err, memory.ErrNotFound) {
		t.Errorf("getting the repeat: %v, want ErrNotFound", err)
	}
}
