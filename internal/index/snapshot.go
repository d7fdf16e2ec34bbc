package index

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/memory/memory/internal/index/packed"
	"github.com/memory/memory/store"
)

// A part is a segment, and which of its rows still stand.
type part struct {
	segment
	through int64 // this part and those before it reflect the changes up to this counter
	live    packed.Set
	count   int // of live rows
	terms   int // in live rows
}

func newPart(s segment, through int64, live packed.Set) part {
	p := part{segment: s, through: through, live: live, count: live.Len()}
	for row := range live.All() {
		p.terms += s.length(row)
	}
	return p
}

// find returns the live row with this Seq.
func (p *part) find(seq int64) (int, bool) {
	row, ok := p.columns[seqColumn].Search(seq, 0)
	return row, ok && p.live.Has(row)
}

// A snapshot is one owner's index at one moment. Once published, it never changes.
type snapshot struct {
	epoch, counter int64
	parts          []part // oldest changes first
	applied        int    // changes since it was empty or read from the cache
	lineage        *lineage
}

func (s *snapshot) clone() *snapshot {
	c := *s
	c.parts = slices.Clone(s.parts)
	return &c
}

func (s *snapshot) depth() Depth {
	if slices.ContainsFunc(s.parts, func(p part) bool { return p.content == nil }) {
		return Catalog
	}
	return Full
}

func (s *snapshot) count() (n int) {
	for i := range s.parts {
		n += s.parts[i].count
	}
	return n
}

func (s *snapshot) size() (n int64) {
	for i := range s.parts {
		n += int64(s.parts[i].size() + 8*len(s.parts[i].live))
	}
	return n
}

// changesPerPage bounds the records that are in memory, unpacked, at a time.
const changesPerPage = 512

// An update applies changes to a snapshot that is not yet published. A changed
// record leaves its old part and joins a new one, whatever changed in it.
type update struct {
	*snapshot
	model   string
	builder builder
	copied  map[*catalog]bool // the parts whose live set is no longer shared
}

// catchUp applies all that has changed for head's owner.
func (s *snapshot) catchUp(ctx context.Context, from store.Store, head store.Head, model string) error {
	u := update{snapshot: s, model: model, copied: map[*catalog]bool{}}
	// Stopping at head.Counter would miss a record that changed again meanwhile.
	for more := s.counter < head.Counter; more; {
		changes, err := from.Changes(ctx, head.Owner, s.counter, changesPerPage)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if err := u.apply(change); err != nil {
				return err
			}
		}
		more = len(changes) == changesPerPage
	}
	s.counter = max(s.counter, head.Counter)
	return u.flush()
}

func (u *update) apply(change store.Change) error {
	u.remove(change.Seq)
	if r := change.Record; r != nil {
		dimensions := dimensionsOf(r, u.model)
		if !u.builder.fits(dimensions) {
			if err := u.flush(); err != nil {
				return err
			}
		}
		u.builder.addRecord(r, dimensions)
	}
	u.counter = change.Counter
	u.applied++
	return nil
}

func (u *update) remove(seq int64) {
	u.builder.drop(seq)
	for i := range u.parts {
		p := &u.parts[i]
		if row, ok := p.find(seq); ok {
			if !u.copied[p.catalog] {
				p.live, u.copied[p.catalog] = slices.Clone(p.live), true
			}
			p.live.Remove(row)
			p.count--
			p.terms -= p.length(row)
			return
		}
	}
}

func (u *update) flush() error {
	if len(u.builder.drafts) == 0 {
		return nil
	}
	s, err := u.builder.pack()
	if err != nil {
		return err
	}
	u.parts, u.builder = append(u.parts, newPart(s, u.counter, packed.FullSet(s.rows))), builder{}
	return nil
}

// A lineage is what the snapshots that grew from one starting point have in common.
type lineage struct {
	repair atomic.Bool // the cache was found incomplete, whatever its manifest says
}
