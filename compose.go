package memory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/memory/memory/internal/prompt"
)

// A Context is stored text made ready for a prompt.
type Context struct {
	// Text marks every entry as data, with its author, in a way that the entry
	// cannot break out of. It is empty if there is nothing to show.
	Text string `json:"text"`

	Tokens   int       `json:"tokens"`   // in Text, as counted for the budget
	Sections []Section `json:"sections"` // what Text shows, in its order
	Omitted  int       `json:"omitted"`  // entries that the budget had no room for

	// Warning says why some or all facts were searched by keywords only.
	Warning error `json:"-"`
}

// A Section is a titled group of a prompt's entries.
type Section struct {
	Title   string  `json:"title"`
	Entries []Entry `json:"entries"`
}

// An Entry is one item of a prompt.
type Entry struct {
	Label string `json:"label"`          // who said it, or a passage's citation
	Text  string `json:"text"`           // not escaped
	Cut   bool   `json:"cut,omitempty"`  // Text is only the start of something longer
	Fact  *Fact  `json:"fact,omitempty"` // nil unless it shows one
}

func entryOf(f Fact) Entry {
	label := cmp.Or(f.Author, f.Agent, f.Source, "unknown")
	switch f.Kind {
	case KindChunk:
		label = citation(&f)
	case KindMessage, KindStep: // "tomorrow" means little without the day it was said
		label += ", " + f.Time.Format(time.DateOnly)
	}
	return Entry{Label: label, Text: f.Text, Fact: &f}
}

// citation is like "spec.md:12-30".
func citation(chunk *Fact) string {
	name := cmp.Or(chunk.Thread, chunk.Source, "document")
	if chunk.FirstLine == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d-%d", name, chunk.FirstLine, chunk.LastLine)
}

func (e *Entry) render() string {
	var title, note string
	if e.Fact != nil {
		title = e.Fact.Title
	}
	if e.Cut {
		if note = "cut short"; e.Fact != nil {
			note += ", id " + e.Fact.ID
		}
	}
	return prompt.Entry(e.Text, e.Label, title, note)
}

func omissionNote(omitted int) string {
	if omitted == 0 {
		return ""
	}
	return fmt.Sprintf("Entries left out for lack of room: %d\n", omitted)
}

// compose puts the items that are shown into their groups, and those in order.
func compose(groups []*group, shown []*item, omitted int) Context {
	p := Context{Sections: []Section{}, Omitted: omitted}
	if len(shown) == 0 {
		return p
	}
	members := map[*group][]*item{}
	for _, it := range shown {
		members[it.group] = append(members[it.group], it)
	}
	var text strings.Builder
	text.WriteString(prompt.Open)
	for _, g := range groups {
		items := members[g]
		if len(items) == 0 {
			continue
		}
		slices.SortStableFunc(items, func(a, b *item) int { return cmp.Compare(a.place, b.place) })
		section := Section{Title: g.title}
		text.WriteString(prompt.Heading(g.title))
		for _, it := range items {
			section.Entries = append(section.Entries, it.shown.Entry)
			text.WriteString(it.shown.text)
		}
		p.Sections = append(p.Sections, section)
	}
	p.Text = text.String() + omissionNote(omitted) + prompt.Close
	return p
}
