// Package modeltest gives tests the real models, which it downloads if need be.
package modeltest

import (
	"errors"
	"os"
	"testing"

	"github.com/memory/memory/embed"
)

// Embedder returns the default embedder, ready for use. See [Require] for what happens without it.
func Embedder(t testing.TB) embed.Embedder {
	t.Helper()
	e := embed.New(nil)
	_, err := e.Embed(t.Context(), embed.Query, []string{""})
	Require(t, err)
	return e
}

// Reranker returns the default reranker, like [Embedder].
func Reranker(t testing.TB) *embed.Reranker {
	t.Helper()
	r := embed.NewReranker(nil)
	_, err := r.Rerank(t.Context(), "", []string{""})
	Require(t, err)
	return r
}

// Require skips the test if err says that a model cannot be had, and fails it
// on any other error. With CI=true it never skips.
func Require(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, embed.ErrUnavailable) && os.Getenv("CI") != "true" {
		t.Skipf("needs the real model: %v", err)
	}
	if err != nil {
		t.Fatalf("needs the real model: %v", err)
	}
}
