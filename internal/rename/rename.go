// Package rename moves a finished file into its place.
package rename

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"time"
)

const patience = 2 * time.Second

// File is [os.Rename], but waits a little while either file is in use. Windows
// renames no file that is open, be it only to a reader or a virus scanner.
func File(from, to string) error {
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if err := os.Rename(from, to); !mayBeInUse(err) || time.Since(start) > patience {
			return err
		}
	}
}

func mayBeInUse(err error) bool {
	const accessDenied, sharingViolation syscall.Errno = 5, 32
	return runtime.GOOS == "windows" && (errors.Is(err, accessDenied) || errors.Is(err, sharingViolation))
}
