// Package split cuts Markdown and plain text into chunks for search: by
// heading, then by block, then by sentence.
//
// It only chooses places to cut, so nothing of the input but white space can
// be lost, whatever the parser makes of it.
package split

import (
	"iter"
	"strings"
	"unicode"

	"github.com/memory/memory/internal/tokens"
)

// MinTokens is the smallest size limit; a lower one is raised to it.
const MinTokens = 32

// A Chunk is a run of a document that lies under one heading.
type Chunk struct {
	// Text is the input as written. A part of a table starts with the table's
	// header, and a part of fenced code is fenced.
	Text      string
	Headings  []string // outermost first
	Type      Type
	FirstLine int // from 1
	LastLine  int
}

// Text yields the chunks of a document in order, each within maxTokens by
// [tokens.Estimate]. Lines end in a line feed. A block or a line is cut only if
// it is too large for a chunk of its own.
func Text(document string, maxTokens int) iter.Seq[Chunk] {
	return func(yield func(Chunk) bool) {
		s := splitter{source: document, limit: max(maxTokens, MinTokens), line: 1}
		for section := range sections(parse(document)) {
			var pieces []piece
			for _, b := range section.blocks {
				pieces = s.cutBlock(pieces, b)
			}
			for len(pieces) > 0 {
				n := s.fitting(pieces)
				if chunk, ok := s.join(pieces[:n], section.headings); ok && !yield(chunk) {
					return
				}
				pieces = pieces[n:]
			}
		}
	}
}

type splitter struct {
	source string
	limit  int

	offset, line int // a place in the source and its line; they only advance
}

// fitting returns how many of the pieces, at least one, go into the next chunk.
func (s *splitter) fitting(pieces []piece) int {
	total := tokens.Estimate(pieces[0].before) + pieces[0].cost
	for n := 1; n < len(pieces); n++ {
		p := pieces[n]
		if total += p.cost; p.startsChunk || total+tokens.Estimate(p.after) > s.limit {
			return n
		}
	}
	return len(pieces)
}

// join makes a chunk of neighbouring pieces, unless they are blank.
func (s *splitter) join(pieces []piece, headings []string) (Chunk, bool) {
	first, last := pieces[0], pieces[len(pieces)-1]
	text := strings.TrimRightFunc(s.source[first.start:last.end], unicode.IsSpace)
	if text == "" {
		return Chunk{}, false
	}
	indent := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace))
	blankLines := strings.LastIndexByte(text[:indent], '\n') + 1
	return Chunk{
		Text:      first.before + text[blankLines:] + last.after,
		Headings:  headings,
		Type:      classify(headings, text, pieces),
		FirstLine: s.lineAt(first.start + blankLines),
		LastLine:  s.lineAt(first.start + len(text)),
	}, true
}

func (s *splitter) lineAt(offset int) int {
	s.line += strings.Count(s.source[s.offset:offset], "\n")
	s.offset = offset
	return s.line
}

// A section is a heading and the blocks up to the next one. A heading directly
// followed by a deeper one belongs to the deeper one's section.
type section struct {
	headings []string
	blocks   []block
}

func sections(blocks []block) iter.Seq[section] {
	return func(yield func(section) bool) {
		var path []block
		start := 0
		for i, b := range blocks {
			if b.level == 0 {
				continue
			}
			if i > 0 && (blocks[i-1].level == 0 || blocks[i-1].level >= b.level) {
				if !yield(section{titles(path), blocks[start:i]}) {
					return
				}
				start = i
			}
			for len(path) > 0 && path[len(path)-1].level >= b.level {
				path = path[:len(path)-1]
			}
			path = append(path, b)
		}
		yield(section{titles(path), blocks[start:]})
	}
}

func titles(path []block) []string {
	var names []string
	for _, heading := range path {
		if heading.title != "" {
			names = append(names, heading.title)
		}
	}
	return names
}
