package memory

import (
	"context"
	"slices"

	"github.com/memory/memory/store"
)

// Stats describes a whole store.
type Stats struct {
	Location  string `json:"location"` // an absolute path, or a URL without its password
	Format    int    `json:"format"`
	Bytes     int64  `json:"bytes"`
	FreeBytes int64  `json:"free_bytes"` // the part that compaction could return

	// The counts are of current facts. A shared one counts once for each of its owners in Owners and ByLevel.
	Facts      int            `json:"facts"`
	Pinned     int            `json:"pinned"`
	Owners     []OwnerCount   `json:"owners"` // by level, then name
	ByLevel    map[Level]int  `json:"by_level"`
	ByTier     map[Tier]int   `json:"by_tier"`
	ByKind     map[Kind]int   `json:"by_kind"`
	ByCategory map[string]int `json:"by_category"`

	Replaced int `json:"replaced"` // kept as history
	Expired  int `json:"expired"`  // awaiting compaction

	Model          string `json:"model"`           // made the store's vectors; empty before the first
	PendingVectors int    `json:"pending_vectors"` // facts without a vector of that model

	Policy      Policy       `json:"policy"`                // in force, self-tuning included
	Adjustments []Adjustment `json:"adjustments,omitempty"` // the last 100, oldest first
}

// OwnerCount is the number of an owner's current facts.
type OwnerCount struct {
	Owner
	Facts int `json:"facts"`
}

// Stats reads the whole store and describes it.
func (m *Memory) Stats(ctx context.Context) (stats Stats, err error) {
	defer wrap(&err, "stats")
	at, err := m.moment(ctx)
	if err != nil {
		return Stats{}, err
	}
	info, err := m.store.Inspect(ctx, false)
	if err != nil {
		return Stats{}, err
	}
	s := Stats{
		Location: info.Location, Format: info.Format, Bytes: info.Bytes, FreeBytes: info.FreeBytes,
		Owners: []OwnerCount{}, ByLevel: map[Level]int{}, ByTier: map[Tier]int{Hot: 0, Warm: 0, Cold: 0},
		ByKind: map[Kind]int{}, ByCategory: map[string]int{},
		Model: at.settings.Model, Policy: at.policy, Adjustments: slices.Clone(at.settings.Adjustments),
	}
	byOwner := map[store.Owner]int{}
	if err := m.scan(ctx, func(r *store.Record) error { s.count(at, r, byOwner); return nil }); err != nil {
		return Stats{}, err
	}
	for stored, n := range byOwner {
		s.Owners = append(s.Owners, OwnerCount{ownerOf(stored), n})
		s.ByLevel[ownerOf(stored).Level] += n
	}
	slices.SortFunc(s.Owners, func(a, b OwnerCount) int { return a.compare(b.Owner) })
	return s, nil
}

func (s *Stats) count(at *moment, r *store.Record, byOwner map[store.Owner]int) {
	if r.Model == "" || r.Model != s.Model {
		s.PendingVectors++
	}
	switch {
	case expired(r, at.now):
		s.Expired++
	case !r.Replaced.IsZero():
		s.Replaced++
	default:
		at.uses.addTo(r)
		s.Facts++
		s.ByTier[at.policy.tier(at.policy.relevance(vitalsOf(r), at.now))]++
		s.ByKind[Kind(r.Kind)]++
		s.ByCategory[r.Category]++
		if r.Pinned {
			s.Pinned++
		}
		for _, link := range r.Links {
			byOwner[link]++
		}
	}
}
