//go:build unix

package store

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// mayWrite does not open the file, since closing it would drop the process's locks on it.
func mayWrite(path string) bool {
	err := unix.Faccessat(unix.AT_FDCWD, path, unix.W_OK, unix.AT_EACCESS)
	return !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.EROFS)
}
