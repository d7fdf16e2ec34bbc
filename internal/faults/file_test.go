package faults

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
	"github.com/memory/memory/store"
)

var keywordsOnly = memory.Options{Embedder: embed.None, Now: func() time.Time { return start }}

func queryFile(at site, query string, dest ...any) {
	db := must(sql.Open("sqlite", string(at)))
	defer db.Close()
	if len(dest) == 0 {
		must(db.Exec(query))
	} else {
		check(db.QueryRow(query).Scan(dest...))
	}
}

func fillSample(m *memory.Memory) {
	v := m.In(red)
	old := must(v.Remember(ctx, "Staging uses port 5432", &memory.RememberOptions{Pinned: true, Tags: []string{"db"}}))
	current := must(v.Remember(ctx, "Staging uses port 6543", &memory.RememberOptions{Replaces: old.ID}))
	must(v.Share(ctx, current.ID, memory.Project))
	must(v.Remember(ctx, "Olá, ação", &memory.RememberOptions{Thread: "chat", Attributes: map[string]string{"ticket": "T-9"}}))
	must(v.Ingest(ctx, "rules.md", document(1, 3), nil))
}

func sampleOf(format int) string {
	return filepath.Join("testdata", fmt.Sprintf("format%d.db.gz", format))
}

func saveSample(t *testing.T, format int) {
	at := newFile(t)
	at.use(keywordsOnly, fillSample)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write(must(os.ReadFile(string(at)))))
	check(errors.Join(w.Close(), os.WriteFile(sampleOf(format), packed.Bytes(), 0o644)))
}

func TestAFileOfEveryFormatOpensWithAllItHeld(t *testing.T) {
	t.Parallel()
	var present int
	newFile(t).use(keywordsOnly, func(m *memory.Memory) { present = must(m.Stats(ctx)).Format })
	if *sample {
		saveSample(t, present)
	}
	for format := 1; format <= present; format++ {
		at := newFile(t)
		check(os.WriteFile(string(at), must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(sampleOf(format)))))))), 0o600))
		at.use(keywordsOnly, func(m *memory.Memory) {
			v := m.In(red)
			hit := must(m.In(memory.Scope{Project: "shop"}).Recall(ctx, "staging port", nil)).Hits[0]
			said := facts(v, &memory.Filter{Thread: "chat"})[0]
			got := fmt.Sprintln(hit.Text, hit.Pinned, hit.Tags, hit.Created, must(v.History(ctx, hit.ID))[0].Text, said.Text, said.Attributes,
				must(v.Documents(ctx))[0].Chunks, must(v.Remember(ctx, hit.Text, nil)).Duplicate,
				must(v.Remember(ctx, "next", &memory.RememberOptions{Thread: "chat"})).Position)
			want := "Staging uses port 6543 true [db] 2030-01-01 00:00:00 +0000 UTC Staging uses port 5432 Olá, ação map[ticket:T-9] 3 true 2\n"
			if got != want {
				t.Errorf("format %d:\n got %swant %s", format, got, want)
			}
			expectHealthy(t, m)
		})

		queryFile(at, fmt.Sprint("PRAGMA user_version = ", present+1))
		before := must(os.ReadFile(string(at)))
		if _, err := at.open(keywordsOnly); !errors.Is(err, store.ErrFormat) || !slices.Equal(before, must(os.ReadFile(string(at)))) {
			t.Errorf("opening a newer format = %v, want ErrFormat and the file untouched", err)
		}
	}
}

func TestAForgottenDocumentLeavesNoRow(t *testing.T) {
	t.Parallel()
	at := newFile(t)
	for _, onNewConnections := range []func(*memory.View){
		func(v *memory.View) { must(v.Ingest(ctx, "rules.md", document(1, 60), nil)) },
		func(v *memory.View) { must(v.Ingest(ctx, "rules.md", document(2, 50), nil)) },
		func(v *memory.View) { check(v.RemoveDocument(ctx, "rules.md")) },
	} {
		at.use(memory.Options{}, func(m *memory.Memory) { onNewConnections(m.In(red)); expectHealthy(t, m) })
	}
	var records, links int
	if queryFile(at, "SELECT (SELECT count(*) FROM records), (SELECT count(*) FROM links)", &records, &links); records+links > 0 {
		t.Errorf("%d records and %d links are left", records, links)
	}
}

func TestTheLogStaysBoundedBesideReadersAndShrinks(t *testing.T) {
	t.Parallel()
	const bound = 16 << 20
	at := newFile(t)
	logSize := func() int64 { return must(os.Stat(string(at) + "-wal")).Size() }
	at.use(keywordsOnly, func(m *memory.Memory) {
		fill(m)
		id, largest := facts(m.In(red), nil)[0].ID, int64(0)
		var stop atomic.Bool
		var readers sync.WaitGroup
		for range 2 {
			readers.Go(func() {
				at.use(keywordsOnly, func(m *memory.Memory) {
					for !stop.Load() {
						must(m.In(red).Recall(ctx, "standing fact", nil))
					}
				})
			})
		}
		for i := range *updates {
			must(m.In(red).Update(ctx, id, memory.Edit{Text: new(fmt.Sprint("revision ", i, strings.Repeat(".", i%50)))}))
			largest = max(largest, logSize())
		}
		stop.Store(true)
		readers.Wait()
		if t.Logf("the log reached %d KiB", largest>>10); largest > bound {
			t.Errorf("the log passed %d MiB", bound>>20)
		}
		must(m.In(red).Touch(ctx, id))
		for deadline := time.Now().Add(time.Minute); logSize() > 0; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the idle log still has %d bytes", logSize())
			}
		}
	})
}
