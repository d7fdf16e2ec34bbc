package memory

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/memory/memory/store"
)

// ExportOptions configures [Memory.Export]. Nil and the zero value both mean the defaults.
type ExportOptions struct {
	Vectors  bool // include them, so that an import needs no model
	Markdown bool // write for people to read, not for [Memory.Import]
}

// Export writes the whole store as JSON Lines, from which [Memory.Import] makes
// an equal one: every field of every fact, each owner's blocks and state, and the
// policy. It is not a use, and gives the same bytes as long as the store is unchanged.
//
// Writers may carry on meanwhile, and the export then holds each fact as it was
// at some moment of the call. For the store at one instant, use [Memory.Backup].
func (m *Memory) Export(ctx context.Context, w io.Writer, opts *ExportOptions) (err error) {
	defer wrap(&err, "export")
	o := orZero(opts)
	switch {
	case w == nil:
		return invalid("there is nothing to write to")
	case o.Markdown && o.Vectors:
		return invalid("Markdown cannot hold vectors")
	}
	out := bufio.NewWriterSize(w, 64<<10)
	if o.Markdown {
		err = m.exportMarkdown(ctx, out)
	} else {
		err = m.exportLines(ctx, out, o.Vectors)
	}
	return errors.Join(err, flushUnlessFailed(out, err))
}

// flushUnlessFailed hands over what could be read from a damaged store, without naming a write error twice.
func flushUnlessFailed(out *bufio.Writer, earlier error) error {
	if err := out.Flush(); !errors.Is(earlier, err) {
		return err
	}
	return nil
}

// Backup copies the store, as it is at one instant, to a new file that [Open]
// opens. Writers may carry on meanwhile. The file appears only once it is whole,
// and never replaces another. A store that is no file gives [errors.ErrUnsupported].
func (m *Memory) Backup(ctx context.Context, path string) (err error) {
	defer wrap(&err, "backup")
	if path == "" {
		return invalid("the path is empty")
	}
	m.flushUsesBriefly()
	if err = m.store.Backup(ctx, path); errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%w: use the database's own backup, or an export", err)
	}
	return err
}

const (
	exportFormat  = "memory-export"
	exportVersion = 1
)

// An export is a headerLine, then factLines in order of insertion, valueLines, and an endLine.
type (
	headerLine struct {
		Format   string    `json:"format"`
		Version  int       `json:"version"`
		Settings *settings `json:"settings"`
	}

	factLine struct {
		Fact
		Relevance *struct{} `json:"relevance,omitempty"` // hides the Fact's, which moves with the clock
		Tier      *struct{} `json:"tier,omitempty"`      // likewise

		Key        string `json:"dedupe_key"`
		Model      string `json:"vector_model,omitempty"`
		Dimensions int    `json:"dimensions,omitempty"`
		Vectors    []byte `json:"vectors,omitempty"`
	}

	valueLine struct {
		Key   string          `json:"value"`
		Owner Owner           `json:"owner,omitzero"`
		JSON  json.RawMessage `json:"json,omitempty"`
		Bytes []byte          `json:"bytes,omitempty"` // if it is not JSON
	}

	endLine struct {
		End exportCounts `json:"end"`
	}

	exportCounts struct {
		Facts  int `json:"facts"`
		Values int `json:"values"`
	}
)

func (m *Memory) exportLines(ctx context.Context, w io.Writer, vectors bool) error {
	m.flushUsesBriefly()
	at, err := m.moment(ctx)
	if err != nil {
		return err
	}
	lines := json.NewEncoder(w)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(headerLine{exportFormat, exportVersion, at.settings}); err != nil {
		return err
	}
	var counts exportCounts
	err = m.scan(ctx, func(r *store.Record) error {
		counts.Facts++
		return lines.Encode(at.factLine(*r, vectors))
	})
	if err != nil {
		return err
	}
	owners, err := m.allOwners(ctx)
	if err != nil {
		return err
	}
	for _, owner := range append(sortedOwners(owners), wholeStore) {
		values, err := m.exportedValues(ctx, owner)
		if err != nil {
			return err
		}
		for _, v := range values {
			if err := lines.Encode(v); err != nil {
				return err
			}
		}
		counts.Values += len(values)
	}
	return lines.Encode(endLine{counts})
}

func (at *moment) factLine(r store.Record, vectors bool) factLine {
	line := factLine{Fact: at.fact(r, func(store.Owner) bool { return true }), Key: r.Key}
	if vectors {
		line.Model, line.Dimensions, line.Vectors = r.Model, r.Dimensions, r.Vectors
	}
	return line
}

func (m *Memory) exportedValues(ctx context.Context, owner store.Owner) (lines []valueLine, err error) {
	values, err := m.store.Values(ctx, owner, "")
	for _, v := range values {
		switch {
		case !isPortable(v):
		case json.Valid(v.Data) && utf8.Valid(v.Data):
			lines = append(lines, valueLine{Key: v.Key, Owner: ownerOf(owner), JSON: v.Data})
		default:
			lines = append(lines, valueLine{Key: v.Key, Owner: ownerOf(owner), Bytes: v.Data})
		}
	}
	return lines, err
}

// isPortable is false for the settings, which the header holds, and for values that concern one copy of a store.
func isPortable(v store.Value) bool {
	if v.Owner == wholeStore {
		return v.Key != settingsKey && !strings.HasPrefix(v.Key, "check/")
	}
	return v.Key != coldImportKey
}
