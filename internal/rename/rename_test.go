package rename_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/memory/memory/internal/rename"
)

func TestABriefReaderIsWaitedFor(t *testing.T) {
	for _, held := range []string{"new", "old"} {
		dir := t.TempDir()
		from, to := filepath.Join(dir, "new"), filepath.Join(dir, "old")
		if err := errors.Join(os.WriteFile(from, []byte("new"), 0o600), os.WriteFile(to, []byte("old"), 0o600)); err != nil {
			t.Fatal(err)
		}
		reader, err := os.Open(filepath.Join(dir, held))
		if err != nil {
			t.Fatal(err)
		}
		time.AfterFunc(50*time.Millisecond, func() { reader.Close() })
		err = rename.File(from, to)
		if got, _ := os.ReadFile(to); err != nil || string(got) != "new" {
			t.Errorf("with the %s file open: %v, and it holds %q", held, err, got)
		}
	}
}

func TestOtherFailuresAreReturned(t *testing.T) {
	dir := t.TempDir()
	if err := rename.File(filepath.Join(dir, "missing"), filepath.Join(dir, "old")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("File = %v, want ErrNotExist", err)
	}
}
