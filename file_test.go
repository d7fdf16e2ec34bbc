package memory_test

import (
	"bufio"
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/memorytest"
)

// These tests are about the SQLite file itself.

func openFile(t testing.TB, path string) *memory.Memory {
	m := must(memory.Open(t.Context(), path, &memory.Options{Embedder: memorytest.Embedder{}}))
	t.Cleanup(func() { check(m.Close()) })
	return m
}

func filesHolding(dir, word string) (names []string) {
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.db*"))) {
		if !strings.HasSuffix(path, "-shm") && bytes.Contains(must(os.ReadFile(path)), []byte(word)) {
			names = append(names, filepath.Base(path))
		}
	}
	return names
}

func TestEraseRemovesEveryTrace(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "memory.db")
	m := openFile(t, path)
	v := m.In(red)
	old := remember(t, v, "the word was quince9931")
	id := remember(t, v, "quince9931 is the word", memory.RememberOptions{Replaces: old})
	must(v.Share(t.Context(), id, memory.Project))
	for _, level := range []memory.Level{memory.Agent, memory.Project} {
		must(v.RememberAll(t.Context(), numbered("filler %d", 600, memory.RememberOptions{Level: level})))
	}
	recalled(t, v, "quince9931")
	check(m.Close()) // which caches the indexes

	bystander := openFile(t, path)
	recalled(t, bystander.In(red), "quince9931", memory.RecallOptions{Peek: true})
	m = openFile(t, path)
	must(m.In(red).Unshare(t.Context(), id, memory.Project))
	if len(filesHolding(dir, "quince9931")) == 0 {
		t.Fatal("the word is not in the files to begin with")
	}
	check(m.In(red).Erase(t.Context(), id))
	texts(t, "files with the word", filesHolding(dir, "quince9931"))
	texts(t, "another handle's hits", recalled(t, bystander.In(red), "quince9931"))
	check(bystander.Close())
	check(m.Close())
	texts(t, "files with the word after closing", filesHolding(dir, "quince9931"))
}

func TestEraseSaysWhenAReaderIsInTheWay(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	m := openFile(t, filepath.Join(dir, "memory.db"))
	id := remember(t, m.In(red), "quince9931")
	db := must(sql.Open("sqlite", filepath.Join(dir, "memory.db")))
	defer db.Close()
	reader := must(db.Begin())
	check(reader.QueryRow("SELECT count(*) FROM records").Scan(new(int)))

	fails(t, m.In(red).Erase(t.Context(), id), nil, "could not finish")
	check(reader.Rollback())
	must(m.Compact(t.Context(), &memory.CompactOptions{Erase: true}))
	texts(t, "files with the word", filesHolding(dir, "quince9931"))
}

func TestOpenRefusesWhatItCannotUse(t *testing.T) {
	_, err := memory.Open(t.Context(), "postgres://ana:secret@localhost/db", nil)
	if fails(t, err, memory.ErrInvalid, "URL"); strings.Contains(err.Error(), "secret") {
		t.Errorf("the error shows the password: %v", err)
	}
	m := openFile(t, ":memory:")
	check(m.Close())
	fails(t, errOf(m.In(red).Remember(t.Context(), "late", nil)), nil, "closed")
}

const writerPathVariable = "MEMORY_TEST_WRITER_PATH"

// TestWriterProcess is the child of the test below. It prints the id of each fact once it is acknowledged.
func TestWriterProcess(t *testing.T) {
	path := os.Getenv(writerPathVariable)
	if path == "" {
		return
	}
	v := openFile(t, path).In(red)
	for i := range 25 {
		fmt.Println("saved", remember(t, v, fmt.Sprint("said by all ", i)))
		fmt.Println("saved", remember(t, v, "a step", memory.RememberOptions{Thread: "run"}))
	}
}

// runWriter returns the ids that a child acknowledged. It kills the child after that many, unless killAfter is 0.
func runWriter(ctx context.Context, path string, killAfter int) (ids []string, err error) {
	child := exec.CommandContext(ctx, os.Args[0], "-test.run=^TestWriterProcess$")
	child.Env, child.Stderr = append(os.Environ(), writerPathVariable+"="+path), os.Stderr
	lines := bufio.NewScanner(must(child.StdoutPipe()))
	check(child.Start())
	for lines.Scan() {
		if id, ok := strings.CutPrefix(lines.Text(), "saved "); ok {
			if ids = append(ids, id); len(ids) == killAfter {
				check(child.Process.Kill())
			}
		}
	}
	if err := child.Wait(); killAfter == 0 || len(ids) < killAfter {
		return ids, err
	}
	return ids, nil
}

func TestEightProcessesLoseNothing(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "memory.db")
	random := rand.New(rand.NewPCG(1, 2))
	acknowledged := make([][]string, 8)
	var wg sync.WaitGroup
	for i := range acknowledged {
		killAfter := i % 2 * (1 + random.IntN(40))
		wg.Go(func() {
			var err error
			if acknowledged[i], err = runWriter(t.Context(), path, killAfter); err != nil {
				t.Errorf("writer %d: %v", i, err)
			}
		})
	}
	wg.Wait()

	m := openFile(t, path)
	for _, id := range slices.Concat(acknowledged...) {
		must(m.In(red).Get(t.Context(), id))
	}
	var positions []int
	for f, err := range m.In(red).Facts(t.Context(), &memory.Filter{Thread: "run"}) {
		positions = append(positions, must(f, err).Position)
	}
	slices.Sort(positions)
	for i, position := range positions {
		equal(t, "position", position, i+1)
	}
	equal(t, "facts outside the thread", len(listed(t, m.In(red), nil))-len(positions), 25)
	for _, finding := range must(m.Check(t.Context())) {
		equal(t, "the problem with "+finding.Check, finding.Problem, "")
	}
}
