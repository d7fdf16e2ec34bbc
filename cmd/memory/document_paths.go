package main

import (
	"os"
	"path/filepath"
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
	path = filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
	if relative, inside := relativeTo(realPath(root), path); inside {
		path = relative
	}
	return filepath.ToSlash(path)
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
