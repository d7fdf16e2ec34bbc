// Package eval measures how well a memory finds the labelled items of a data set.
package eval

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/memory/memory/internal/textfile"
)

// maxLineBytes leaves room for the longest text of a fact, escaped.
const maxLineBytes = 8 << 20

// An Item is a line of items.jsonl: something to remember.
type Item struct {
	ID     string    `json:"id"`
	Group  string    `json:"group"`
	Text   string    `json:"text"`
	Author string    `json:"author"`
	Thread string    `json:"thread"`
	Time   time.Time `json:"time"`
}

// A Query is a line of queries.jsonl: a question and the items that answer it.
type Query struct {
	ID       string    `json:"id"`
	Group    string    `json:"group"`
	Text     string    `json:"text"`
	Relevant []string  `json:"relevant"` // empty if the right answer is nothing
	Kind     string    `json:"kind"`
	Time     time.Time `json:"time"`
}

// A Group is one independent memory and the queries put to it.
type Group struct {
	Name    string
	Items   []Item
	Queries []Query
}

// A Set holds its groups in order of first appearance.
type Set struct {
	Name   string
	Groups []*Group
}

// Load reads items.jsonl and queries.jsonl from dir. An error names the file and line.
func Load(dir string) (*Set, error) {
	set := &Set{Name: filepath.Base(dir)}
	groups := make(map[string]*Group)
	type key struct{ group, id string }
	known := make(map[key]bool)
	err := readLines(filepath.Join(dir, "items.jsonl"), func(item Item) error {
		switch {
		case item.ID == "":
			return errors.New(`no "id"`)
		case strings.TrimSpace(item.Text) == "":
			return errors.New(`no "text"`)
		case known[key{item.Group, item.ID}]:
			return fmt.Errorf("id %q is used twice in group %q", item.ID, item.Group)
		}
		known[key{item.Group, item.ID}] = true
		if groups[item.Group] == nil {
			groups[item.Group] = &Group{Name: item.Group}
			set.Groups = append(set.Groups, groups[item.Group])
		}
		groups[item.Group].Items = append(groups[item.Group].Items, item)
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = readLines(filepath.Join(dir, "queries.jsonl"), func(q Query) error {
		switch {
		case strings.TrimSpace(q.Text) == "":
			return errors.New(`no "text"`)
		case q.Relevant == nil:
			return errors.New(`no "relevant" (use [] where the right answer is nothing)`)
		case groups[q.Group] == nil:
			return fmt.Errorf("group %q has no items", q.Group)
		}
		for _, id := range q.Relevant {
			if !known[key{q.Group, id}] {
				return fmt.Errorf("relevant item %q is not in group %q", id, q.Group)
			}
		}
		slices.Sort(q.Relevant)
		q.Relevant = slices.Compact(q.Relevant)
		groups[q.Group].Queries = append(groups[q.Group].Queries, q)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return set, nil
}

// readLines calls add for each line that is not blank. There must be one.
func readLines[T Item | Query](path string, add func(T) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(textfile.NewReader(f))
	lines.Buffer(nil, maxLineBytes)
	number, empty := 1, true
	for ; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var value T
		if err = json.Unmarshal(lines.Bytes(), &value); err == nil {
			err = add(value)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
		empty = false
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: line is over %d MiB", path, number, maxLineBytes>>20)
	case err != nil:
		return fmt.Errorf("%s:%d: %w", path, number, err)
	case empty:
		return fmt.Errorf("%s is empty", path)
	}
	return nil
}
