package memory_test

import (
	"path/filepath"
	"strconv"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
)

// BenchmarkFirstContext opens a store of 100,000 hot facts and composes one context, as a hook does.
func BenchmarkFirstContext(b *testing.B) {
	path := filepath.Join(b.TempDir(), "memory.db")
	session := func(work func(*memory.View)) {
		m := must(memory.Open(b.Context(), path, &memory.Options{Embedder: embed.None}))
		work(m.In(red))
		check(m.Close())
	}
	load := func(v *memory.View) { contextOf(b, v, "", memory.ContextOptions{Fill: true}) }
	session(func(v *memory.View) {
		for batch := range 100 {
			rememberMany(b, v, "Service "+strconv.Itoa(batch)+" retries job %d on Tuesdays.", 1000)
		}
		load(v)
	})
	b.ReportAllocs()
	for b.Loop() {
		session(load)
	}
}
