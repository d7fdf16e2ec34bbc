package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/memory/memory/store"
	"github.com/memory/memory/store/storetest"
)

var red = store.Owner{Level: "agent", Name: "red"}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T, path string) store.Store {
	s := must(store.OpenSQLite(t.Context(), path))
	t.Cleanup(func() { check(s.Close()) })
	return s
}

func put(t *testing.T, s store.Store, id, text string) {
	check(s.Apply(t.Context(), store.Batch{Records: []store.Record{{ID: id, Text: text, Links: []store.Owner{red}}}}))
}

func runSQL(path, script string) {
	db := must(sql.Open("sqlite", path))
	must(db.Exec(script))
	check(db.Close())
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T, dir string) store.Store { return open(t, filepath.Join(dir, "memory.db")) })
}

func TestUnsupportedFilesAreRefusedUntouched(t *testing.T) {
	for name, c := range map[string]struct {
		create func(path string)
		cause  string
	}{
		"text":    {func(path string) { check(os.WriteFile(path, []byte(strings.Repeat("notes\n", 100)), 0o600)) }, "not a SQLite file"},
		"foreign": {func(path string) { runSQL(path, "CREATE TABLE facts (fact)") }, "another program"},
		"foreign with a log": {func(path string) {
			live := filepath.Join(t.TempDir(), "live.db")
			db := must(sql.Open("sqlite", live))
			defer db.Close()
			must(db.Exec("PRAGMA journal_mode = wal; CREATE TABLE facts (fact)"))
			for _, suffix := range []string{"", "-wal"} {
				check(os.WriteFile(path+suffix, must(os.ReadFile(live+suffix)), 0o600))
			}
		}, "another program"},
		"newer": {func(path string) {
			check(open(t, path).Close())
			runSQL(path, "PRAGMA user_version = 99")
		}, "format 99"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "memory.db")
			c.create(path)
			before := must(os.ReadFile(path))
			if _, err := store.OpenSQLite(t.Context(), path); !errors.Is(err, store.ErrFormat) || !strings.Contains(err.Error(), c.cause) {
				t.Errorf("OpenSQLite = %v, want ErrFormat naming %q", err, c.cause)
			}
			if !bytes.Equal(before, must(os.ReadFile(path))) {
				t.Error("the file changed")
			}
		})
	}
}

func TestPathIsLiteral(t *testing.T) {
	t.Chdir(t.TempDir())
	path := filepath.Join("new folder", "a #1 %41?mode=ro.db")
	if runtime.GOOS == "windows" {
		path = strings.ReplaceAll(path, "?", "&") // no name may hold a question mark
	}
	s := open(t, path)
	put(t, s, "a", "text")
	if got, want := must(s.Inspect(t.Context(), false)).Location, must(filepath.Abs(path)); got != want {
		t.Errorf("location = %q, want %q", got, want)
	}
	if info := must(os.Stat(path)); info.Size() == 0 {
		t.Error("the data went to another file")
	}
}

func TestUnusablePathsNameTheCause(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	check(os.WriteFile(file, nil, 0o600))
	for path, cause := range map[string]string{"": "empty", dir: "folder", filepath.Join(file, "memory.db"): "not a directory"} {
		if _, err := store.OpenSQLite(t.Context(), path); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("OpenSQLite(%q) = %v, want an error naming %q", path, err, cause)
		}
	}
}

func TestADeletedFileTakesNoWritesAndStaysDeleted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("an open file cannot be deleted")
	}
	path := filepath.Join(t.TempDir(), "memory.db")
	writer := open(t, path)
	put(t, writer, "a", "text")
	reader := open(t, path)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		check(os.Remove(path + suffix))
	}
	refused := func(when string) {
		t.Helper()
		err := writer.Apply(t.Context(), store.Batch{Records: []store.Record{{ID: when, Links: []store.Owner{red}}}})
		if err == nil || !strings.Contains(err.Error(), "deleted") {
			t.Errorf("Apply %s = %v, want an error naming the cause", when, err)
		}
	}
	refused("without the file")
	check(reader.Close())
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("Stat after Close = %v, want no file", err)
	}
	open(t, path)
	refused("beside a new file")
}

func TestInMemoryStoresAreSeparate(t *testing.T) {
	a, b := open(t, ":memory:"), open(t, ":memory:")
	put(t, a, "a", "text")
	check(a.Reclaim(t.Context(), true))
	all := store.Lookup{Limit: 10}
	if inA, inB := len(must(a.Records(t.Context(), all))), len(must(b.Records(t.Context(), all))); inA != 1 || inB != 0 {
		t.Errorf("records = %d and %d, want 1 and 0", inA, inB)
	}
}

func TestReclaimShrinksTheFile(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "memory.db"))
	for i := range 12 {
		put(t, s, strconv.Itoa(i), strings.Repeat("x", 1<<20))
	}
	all := must(s.Records(t.Context(), store.Lookup{Limit: 100}))
	for i := range all {
		all[i].Links = nil
	}
	check(s.Apply(t.Context(), store.Batch{Records: all}))
	check(s.Reclaim(t.Context(), false))
	if info := must(s.Inspect(t.Context(), true)); info.Bytes > 300<<10 || info.FreeBytes != 0 {
		t.Errorf("after deleting 12 MiB and reclaiming: %+v, want a small file", info)
	}
}

func TestBackupOpensAndNeverOverwrites(t *testing.T) {
	dir := t.TempDir()
	s, backup := open(t, filepath.Join(dir, "memory.db")), filepath.Join(dir, "copy #1.db")
	put(t, s, "a", "text")
	check(s.Backup(t.Context(), backup))
	if err := s.Backup(t.Context(), backup); !errors.Is(err, os.ErrExist) {
		t.Errorf("second Backup = %v, want ErrExist", err)
	}
	if got := must(open(t, backup).Records(t.Context(), store.Lookup{Limit: 10})); len(got) != 1 || got[0].Text != "text" {
		t.Errorf("the copy holds %+v, want the one record", got)
	}
}

func TestInspectFindsOrphans(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	s := open(t, path)
	put(t, s, "a", "text")
	runSQL(path, "UPDATE links SET record = 99")
	want := "1 rows of links point at nothing; 1 records have no owner"
	if got := strings.Join(must(s.Inspect(t.Context(), true)).Problems, "; "); got != want {
		t.Errorf("problems = %q, want %q", got, want)
	}
}

func TestPagingThroughADamagedFileEnds(t *testing.T) {
	const pageSize = 8192
	path := filepath.Join(t.TempDir(), "memory.db")
	s := open(t, path)
	for i := range 30 {
		put(t, s, strconv.Itoa(i), strings.Repeat("x", 1500))
	}
	check(s.Close())
	sound := must(os.ReadFile(path))
	for from := len(sound) - 5*pageSize; from < len(sound)-pageSize; from += pageSize {
		damaged := bytes.Clone(sound)
		copy(damaged[len(sound)-pageSize:], sound[from:from+pageSize]) // earlier rows in the place of the last
		check(os.WriteFile(path, damaged, 0o600))
		s := open(t, path)
		for after := int64(0); ; {
			page, err := s.Records(t.Context(), store.Lookup{After: after, Limit: 100})
			if err != nil || len(page) == 0 {
				break
			}
			if last := page[len(page)-1].Seq; last <= after {
				t.Fatalf("the page after %d ends at %d", after, last)
			}
			after = page[len(page)-1].Seq
		}
		check(s.Close())
	}
}
