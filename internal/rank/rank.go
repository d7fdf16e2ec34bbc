// Package rank orders an index's records by how well they answer a query.
//
// Keywords and vectors each propose records, and their neighbours in a thread
// join them. Every candidate is described by a few [Feature] values, and a
// linear [Model] turns those into an order and a probability.
package rank

import (
	"cmp"
	"slices"
	"time"

	"github.com/memory/memory/internal/index"
)

// A Query is a question and how to answer it.
type Query struct {
	Text     string
	Vector   []float32 // of [Topic]; nil ranks by keywords only
	Baseline float64   // the usual cosine of unrelated texts
	Filter   index.Filter
	Limit    int

	// MinScore leaves out hits that score less. Below 0, it also keeps the
	// records that seem unrelated to the query.
	MinScore float64

	// Now is what "yesterday" counts from. Its zone says when days begin.
	Now time.Time

	// Relevance, from 0 to 1, breaks near-ties. Nil means 1.
	Relevance func(index.Entry) float64

	Explain bool // fill in Hit.Signals
}

// Result holds the hits, best first. Of equal hits, the lower Seq comes first.
type Result struct {
	Hits []Hit
}

// A Hit is a record that may answer the query.
type Hit struct {
	Seq     int64
	Score   float64 // the estimated chance that it does
	Strong  bool    // it matches well enough to be shown unasked
	Signals []Signal
}

// A Signal is one feature's part in a hit's rank.
type Signal struct {
	Name   string
	Value  float64
	Points float64 // the value times its weight; hits are in order of their sum
	Share  float64 // Points over the sum of all signals' absolute points
}

// Search ranks with the built-in model.
func Search(r *index.Reader, q Query) Result {
	e := Gather(r, q)
	return e.Rank(e.defaultModel())
}

// Rank orders the evidence by m, and cuts it as the query asked.
func (e *Evidence) Rank(m *Model) Result {
	var hits []Hit
	order := e.order(m)
	for _, s := range order {
		if len(hits) >= e.query.Limit {
			break
		}
		if hit := e.hit(m, s, order[0]); e.verdict(m, s, order[0], hit) == Returned {
			hits = append(hits, hit)
		}
	}
	return Result{hits}
}

// A scored is a candidate and the sum of its points.
type scored struct {
	*Candidate
	points float64
}

func (e *Evidence) order(m *Model) []scored {
	order := make([]scored, len(e.Candidates))
	for i := range e.Candidates {
		c := &e.Candidates[i]
		order[i] = scored{c, m.Weights.Dot(&c.Features)}
	}
	slices.SortFunc(order, func(a, b scored) int {
		if a.points != b.points {
			return cmp.Compare(b.points, a.points)
		}
		return cmp.Compare(a.Seq, b.Seq)
	})
	return order
}

func (e *Evidence) hit(m *Model, s, best scored) Hit {
	hit := Hit{Seq: s.Seq, Score: m.Calibration.Chance(e.Standing(s.points, best.points))}
	hit.Strong = s.exact || s.support >= strongSupport
	if e.query.Explain {
		hit.Signals = m.Weights.signals(&s.Features)
	}
	return hit
}
