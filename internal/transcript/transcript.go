// Package transcript reads the assistant's words from a Claude Code transcript.
// The format is not stable, so a line that cannot be read is passed over.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
)

const (
	maxLine = 16 << 20 // bytes; a longer line holds a tool's result, not prose
	maxTail = 8 << 20  // bytes at the end of a file in which its last turn is sought
)

// A Part is something that the assistant wrote, or the start of a turn.
type Part struct {
	Text    string
	NewTurn bool // the user spoke
}

type entry struct {
	Type           string
	Meta           bool `json:"isMeta"`
	CompactSummary bool `json:"isCompactSummary"`
	APIError       bool `json:"isApiErrorMessage"`
	Message        struct{ Content content }
}

// A content is a string or a list of blocks.
type content []block

type block struct{ Type, Text string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func partOf(line []byte) (_ Part, ok bool) {
	var e entry
	if json.Unmarshal(line, &e) != nil || e.Meta || e.CompactSummary || e.APIError {
		return Part{}, false
	}
	var texts []string
	for _, b := range e.Message.Content {
		if b.Type == "tool_result" {
			return Part{}, false
		}
		if b.Type == "text" {
			texts = append(texts, b.Text)
		}
	}
	if e.Type == "user" {
		return Part{NewTurn: true}, true
	}
	return Part{Text: strings.Join(texts, "\n\n")}, e.Type == "assistant" && len(texts) > 0
}

// Recognize reports whether the start of some input, which may stop mid-line, is that of a transcript.
func Recognize(start []byte) bool {
	if !bytes.HasPrefix(bytes.TrimSpace(start), []byte(`{"`)) {
		return false
	}
	for line := range bytes.Lines(start) {
		if _, ok := partOf(line); ok {
			return true
		}
	}
	return bytes.Contains(start, []byte(`"parentUuid"`)) || bytes.Contains(start, []byte(`"role":"user"`)) // the first turn is longer than start
}

// Parts yields a transcript's parts in order, holding one line at a time. An error ends the sequence.
func Parts(r io.Reader) iter.Seq2[Part, error] {
	return func(yield func(Part, error) bool) {
		lines := bufio.NewReaderSize(r, 64<<10)
		var line []byte
		for {
			piece, err := lines.ReadSlice('\n')
			if len(line) <= maxLine {
				line = append(line, piece...)
			}
			if errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			if part, ok := partOf(line); ok && !yield(part, nil) {
				return
			}
			if line = line[:0]; err != nil {
				if err != io.EOF {
					yield(Part{}, err)
				}
				return
			}
		}
	}
}

// LastTurn returns what the assistant has written since the user last spoke. It
// reads only the end of the file, however long that is.
func LastTurn(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("the transcript %s is not a file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	var texts []string
	for part, err := range Parts(io.NewSectionReader(f, max(0, info.Size()-maxTail), maxTail)) {
		if err != nil {
			return "", err
		}
		if texts = append(texts, part.Text); part.NewTurn {
			texts = nil
		}
	}
	return strings.Join(texts, "\n\n"), nil
}
