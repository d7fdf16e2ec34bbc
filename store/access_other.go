//go:build !unix

package store

import "os"

// mayWrite goes by the read-only attribute, which means nothing on a folder.
func mayWrite(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.IsDir() || info.Mode().Perm()&0o200 != 0
}
