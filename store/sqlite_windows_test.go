package store_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAStoreOpensThroughAJunction(t *testing.T) {
	target, junction := t.TempDir(), filepath.Join(t.TempDir(), "junction")
	out, _ := exec.CommandContext(t.Context(), "cmd", "/c", "mklink", "/J", junction, target).CombinedOutput()
	if _, err := os.Stat(junction); err != nil {
		t.Skipf("cannot make a junction: %v: %s", err, out)
	}
	put(t, open(t, filepath.Join(junction, "memory.db")), "a", "text")
	if info := must(os.Stat(filepath.Join(target, "memory.db"))); info.Size() == 0 {
		t.Error("the data went to another file")
	}
}
