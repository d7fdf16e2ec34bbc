package embed_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/memory/memory/embed"
)

func TestDamagedCopyThatCannotBeReplacedIsPassedOver(t *testing.T) {
	opts := &embed.Options{Model: "tiny", Dir: tinyFolder(t)}
	want, path := one(t, embed.New(opts), "z z"), packedFile(t)
	embed.ForgetCopies()
	data := must(os.ReadFile(path))
	data[len(data)-800] ^= 1 // in the word z, which is checked only when it is used
	write(t, path, data)

	err := errors.Join(os.Chmod(filepath.Dir(opts.Dir), 0o755), os.Chmod(os.Getenv("HF_HOME"), 0o755), os.Chmod(filepath.Dir(path), 0o555))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(filepath.Dir(path), 0o755) })
	if os.Geteuid() == 0 { // who may write anywhere
		const nobody = 65534
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer unix.SetfsuidRetUid(must(unix.SetfsuidRetUid(nobody))) //nolint:errcheck // it cannot fail
		if _, err := os.Stat(path); err != nil {
			t.Skipf("the temporary folder is private: %v", err)
		}
	}
	if !same(one(t, embed.New(opts), "z z"), want) {
		t.Error("another vector")
	}
}
