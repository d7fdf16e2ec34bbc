package postgres_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
	"github.com/memory/memory/memorytest"
)

// A countingEmbedder counts the facts that it embeds.
type countingEmbedder struct {
	memorytest.Embedder
	passages int
}

func (e *countingEmbedder) Embed(ctx context.Context, p embed.Purpose, texts []string) ([][]embed.Vector, error) {
	if p == embed.Passage {
		e.passages += len(texts)
	}
	return e.Embedder.Embed(ctx, p, texts)
}

func TestAMovedStoreHoldsAndRecallsTheSame(t *testing.T) {
	url, _ := newSchema(t)
	scope, words := memory.Scope{Agent: "red", Project: "shop"}, strings.Fields("invoice staging backup token linter deploy ação 仓库 nul\x00byte")
	random := rand.New(rand.NewPCG(1, 2))
	phrase := func() string {
		return fmt.Sprint(words[random.IntN(len(words))], " ", words[random.IntN(len(words))], " ", random.IntN(20))
	}
	original := memorytest.New(t, nil)
	drafts := make([]memory.Draft, 200)
	for i := range drafts {
		drafts[i] = memory.Draft{Text: phrase(), RememberOptions: memory.RememberOptions{
			Level: []memory.Level{memory.Agent, memory.Project}[i%2], Thread: []string{"", "", "chat"}[i%3],
		}}
	}
	must(original.In(scope).RememberAll(t.Context(), drafts))
	must(original.In(scope).Ingest(t.Context(), "rules.md", strings.NewReader("# Backups\n\nEvery invoice has a backup."), nil))

	export := func(m *memorytest.Memory) string {
		var b bytes.Buffer
		check(m.Export(t.Context(), &b, &memory.ExportOptions{Vectors: true}))
		return b.String()
	}
	var embedder countingEmbedder
	moved, back := memorytest.New(t, &memory.Options{Store: open(t, url), Embedder: &embedder}), memorytest.New(t, &memory.Options{Embedder: &embedder})
	must(moved.Import(t.Context(), strings.NewReader(export(original)), nil))
	must(back.Import(t.Context(), strings.NewReader(export(moved)), nil))
	if export(back) != export(original) || embedder.passages > 0 {
		t.Errorf("the store came back changed, or had %d facts embedded again", embedder.passages)
	}
	for range 30 {
		query := phrase()
		hits := func(m *memorytest.Memory) string {
			return string(must(json.Marshal(must(m.In(scope).Recall(t.Context(), query, &memory.RecallOptions{Peek: true})).Hits)))
		}
		if got, want := hits(moved), hits(original); got != want || len(want) < 100 {
			t.Fatalf("hits for %q:\n got %s\nwant %s", query, got, want)
		}
	}
}
