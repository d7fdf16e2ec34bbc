package memory_test

import (
	"math"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
	"github.com/memory/memory/memorytest"
)

func pendingVectors(t *testing.T, m *memorytest.Memory) int {
	return must(m.Stats(t.Context())).PendingVectors
}

func TestBadVectorsAreRefused(t *testing.T) {
	e := new(riggedEmbedder)
	v := open(t, &memory.Options{Embedder: e}).In(red)
	for cause, spoil := range map[string]func(embed.Vector) []embed.Vector{
		"all zeros":           func(v embed.Vector) []embed.Vector { clear(v); return []embed.Vector{v} },
		"NaN":                 func(v embed.Vector) []embed.Vector { v[7] = float32(math.NaN()); return []embed.Vector{v} },
		"383 values, not 384": func(v embed.Vector) []embed.Vector { return []embed.Vector{v, v[:383]} },
		"got none":            func(embed.Vector) []embed.Vector { return nil },
	} {
		e.rig = func(vectors [][]embed.Vector) ([][]embed.Vector, error) {
			return [][]embed.Vector{spoil(vectors[0][0])}, nil
		}
		fails(t, errOf(v.Remember(t.Context(), "text", nil)), nil, cause)
		fails(t, errOf(v.Recall(t.Context(), "text", nil)), nil, cause)
	}
	fails(t, errOf(v.RememberAll(t.Context(), numbered("fact %d", 2, memory.RememberOptions{}))), nil, "1 answers for 2 texts")
	e.rig = nil
	texts(t, "hits in the empty store", recalled(t, v, "text"))
	texts(t, "facts", listed(t, v, nil))
	fails(t, errOf(v.Recall(t.Context(), " ", nil)), memory.ErrInvalid, "query is blank")
}

func TestWithoutTheModelWritesLandAndCatchUp(t *testing.T) {
	e := &riggedEmbedder{rig: unplugged}
	m := open(t, &memory.Options{Embedder: e})
	v := m.In(red)
	fails(t, must(v.Remember(t.Context(), "Staging uses port 6543", nil)).Warning, embed.ErrUnavailable, "unplugged")
	must(v.RememberAll(t.Context(), numbered("note %d", 19, memory.RememberOptions{})))
	found := must(v.Recall(t.Context(), "staging port", nil))
	fails(t, found.Warning, embed.ErrUnavailable, "unplugged")
	equal(t, "keyword hits", len(found.Hits), 1)
	fails(t, errOf(m.Reembed(t.Context(), nil)), embed.ErrUnavailable, "unplugged")

	e.rig = nil
	fails(t, must(v.Recall(t.Context(), "staging port", nil)).Warning, nil, "20 facts have no vector")
	remember(t, v, "A later write")
	equal(t, "pending after a later write", pendingVectors(t, m), 12)
	equal(t, "embedded by compaction", must(m.Compact(t.Context(), nil)).Embedded, 12)
	equal(t, "the warning at last", must(v.Recall(t.Context(), "staging port", nil)).Warning, nil)

	remember(t, v, "In a hurry", memory.RememberOptions{EmbedLater: true})
	equal(t, "pending after EmbedLater", pendingVectors(t, m), 1)
}

func TestOldVectorNeverPairsWithNewText(t *testing.T) {
	e := new(riggedEmbedder)
	m := open(t, &memory.Options{Embedder: e})
	v := m.In(red)
	id := remember(t, v, "Invoices are mailed as PDF")
	e.rig = unplugged
	fails(t, must(v.Update(t.Context(), id, memory.Edit{Text: new("Nightly backups go to tape")})).Warning, embed.ErrUnavailable, "unplugged")
	e.rig = nil
	texts(t, "the old topic", recalled(t, v, "Invoices are mailed as PDF"))
	texts(t, "the new topic", recalled(t, v, "nightly backups"), "Nightly backups go to tape")
	equal(t, "pending", pendingVectors(t, m), 1)
}

func TestChangingModelsIsNamedAndResumable(t *testing.T) {
	dir := t.TempDir()
	a := openIn(t, dir, &memory.Options{Embedder: memorytest.Embedder{Name: "model-a"}})
	must(a.In(red).RememberAll(t.Context(), numbered("note %d", 30, memory.RememberOptions{})))

	e := &riggedEmbedder{Embedder: memorytest.Embedder{Name: "model-b"}, rig: unplugged}
	b := openIn(t, dir, &memory.Options{Embedder: e})
	fails(t, must(b.In(red).Recall(t.Context(), "note", nil)).Warning, memory.ErrModelMismatch, "model-a, not model-b")
	fails(t, errOf(b.Reembed(t.Context(), nil)), embed.ErrUnavailable, "unplugged")
	equal(t, "the model after a failed switch", must(b.Stats(t.Context())).Model, "model-a")

	e.rig = nil
	first, err := b.Reembed(t.Context(), func(done int) {
		if done >= 10 {
			e.rig = unplugged
		}
	})
	fails(t, err, embed.ErrUnavailable, "unplugged")
	equal(t, "pending halfway", pendingVectors(t, b), 30-first)
	e.rig = nil
	fails(t, must(b.In(red).Recall(t.Context(), "note", nil)).Warning, nil, "18 facts have no vector")
	fails(t, must(a.In(red).Remember(t.Context(), "written with the old model", nil)).Warning, memory.ErrModelMismatch, "model-b, not model-a")

	equal(t, "embedded on resuming", must(b.Reembed(t.Context(), nil)), 31-first)
	equal(t, "the warning at last", must(b.In(red).Recall(t.Context(), "note", nil)).Warning, nil)
}

func TestKeywordsOnlyByChoiceIsNoWarning(t *testing.T) {
	v := open(t, &memory.Options{Embedder: embed.None}).In(red)
	saved := must(v.Remember(t.Context(), "The linter is strict", nil))
	found := must(v.Recall(t.Context(), "linter", nil))
	if saved.Warning != nil || found.Warning != nil || len(found.Hits) != 1 {
		t.Errorf("warnings %v and %v with %d hits, want none and one hit", saved.Warning, found.Warning, len(found.Hits))
	}
}
