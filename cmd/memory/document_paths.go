package main

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// documentExtensions mark the files that are taken from a folder.
var documentExtensions = []string{".md", ".markdown", ".mdx", ".txt", ".text", ".rst", ".adoc"}

func isDocumentFile(path string) bool {
	return slices.Contains(documentExtensions, strings.ToLower(filepath.Ext(path)))
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// documentName gives a file one name from wherever it is reached: its path from
// root, or its absolute path if it lies outside.
func documentName(root, path string) string {
	path = asListed(filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path)))
	if relative, inside := relativeTo(asListed(realPath(root)), path); inside {
		path = relative
	}
	return filepath.ToSlash(path)
}

// asListed spells an absolute path as its folders list it, since Windows and macOS take any case.
func asListed(path string) string {
	dir, name := filepath.Dir(path), filepath.Base(path)
	if runtime.GOOS == "linux" || dir == path {
		return path
	}
	if _, err := os.Lstat(path); err == nil {
		entries, _ := os.ReadDir(dir)
		exact := slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name })
		if i := slices.IndexFunc(entries, func(e os.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 && !exact {
			name = entries[i].Name()
		}
	}
	return filepath.Join(asListed(dir), name)
}

// realPath makes path absolute and resolves its links, as far as that works.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	return path
}

func relativeTo(folder, path string) (relative string, inside bool) {
	relative, err := filepath.Rel(folder, path)
	return relative, err == nil && filepath.IsLocal(relative)
}
