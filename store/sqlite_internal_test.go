package store

import (
	"path/filepath"
	"slices"
	"testing"
)

func openFile(t *testing.T, path string) *sqliteStore {
	t.Helper()
	s, err := OpenSQLite(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s.(*sqliteStore)
}

func TestEveryConnectionHasItsSettings(t *testing.T) {
	s := openFile(t, filepath.Join(t.TempDir(), "memory.db"))
	for _, p := range []*pool{s.readers, s.writer} {
		for range cap(p.slots) {
			c, err := p.take() // held, so that the next one is new
			if err != nil {
				t.Fatal(err)
			}
			defer p.put(c)
			var foreignKeys, timeout, synchronous, vacuum int
			var journal string
			err = c.each(into(&foreignKeys, &timeout, &synchronous, &vacuum, &journal),
				`SELECT * FROM pragma_foreign_keys, pragma_busy_timeout, pragma_synchronous, pragma_auto_vacuum, pragma_journal_mode`)
			if err != nil || foreignKeys != 1 || timeout == 0 || synchronous != 2 || vacuum != 2 || journal != "wal" {
				t.Errorf("foreign keys %d, busy timeout %d, synchronous %d, auto vacuum %d, journal %s, error %v",
					foreignKeys, timeout, synchronous, vacuum, journal, err)
			}
		}
	}
}

func TestMigrationsCommitTogetherOrNotAtAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "memory.db")
	old := openFile(t, path)
	if err := old.Apply(t.Context(), Batch{Records: []Record{{ID: "a", Links: []Owner{{Name: "red"}}}}}); err != nil {
		t.Fatal(err)
	}
	released := migrations
	t.Cleanup(func() { migrations = released })
	const edit = "UPDATE records SET text = text || 'migrated';"

	migrations = slices.Concat(released, []string{edit, "not SQL;"})
	if _, err := OpenSQLite(t.Context(), path); err == nil {
		t.Fatal("a broken migration succeeded")
	}
	migrations = slices.Concat(released, []string{edit})
	openFile(t, path)
	got, err := openFile(t, path).Records(t.Context(), Lookup{Limit: 10})
	if err != nil || len(got) != 1 || got[0].Text != "migrated" {
		t.Errorf("records = %+v, %v; want one, migrated once", got, err)
	}
}
