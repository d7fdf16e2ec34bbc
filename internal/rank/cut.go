package rank

import (
	"math"

	"github.com/memory/memory/internal/index"
)

// A Verdict says why a record is or is not among the hits.
type Verdict int

// The verdicts.
const (
	Returned    Verdict = iota
	Filtered            // absent, hidden, or left out by the filter
	NotProposed         // too far down by keywords and by meaning to be ranked
	Unrelated           // nothing ties it to the query
	LowScore            // under the query's MinScore
	Outranked           // past the query's Limit
)

// Support is a candidate's similarity to the query plus a part of its share of
// the keywords. Unlike points, it owes nothing to other candidates.
const (
	keywordSupport = 0.3
	strongSupport  = 0.55
	weakSupport    = 0.08
	maxPointsGap   = 9
)

// chanceSupport is the support that the best of n records gets from an unrelated query.
func chanceSupport(n int) float64 {
	return min(0.10+0.025*math.Log(float64(max(n, 1))), 0.3)
}

func (e *Evidence) verdict(_ *Model, s, best scored, hit Hit) Verdict {
	switch {
	case e.query.MinScore < 0:
		return Returned
	case !s.exact && !e.related(s, best):
		return Unrelated
	case hit.Score < e.query.MinScore:
		return LowScore
	}
	return Returned
}

func (e *Evidence) related(s, best scored) bool {
	if best.points-s.points > maxPointsGap {
		return false
	}
	if !e.hasVectors {
		return e.support >= 0.05 && s.nearbySupport > 0
	}
	return e.support >= chanceSupport(e.records) && s.nearbySupport >= weakSupport
}

// An Explanation is the fate of one record.
type Explanation struct {
	Verdict Verdict
	Rank    int // from 1, among all candidates; 0 if it was not one
	Hit     Hit // unless Filtered
}

// Explain says why [Search] does or does not return the record with this Seq.
func Explain(r *index.Reader, q Query, seq int64) Explanation {
	q.Explain = true
	doc, ok := r.Find(seq)
	if !ok || !r.Select(q.Filter).Has(doc) {
		return Explanation{Verdict: Filtered}
	}
	if x, ok := Gather(r, q).explain(seq); ok {
		return x
	}
	x, _ := Gather(r, q, doc).explain(seq)
	return Explanation{Verdict: NotProposed, Hit: x.Hit}
}

func (e *Evidence) explain(seq int64) (Explanation, bool) {
	m, returned := e.defaultModel(), 0
	order := e.order(m)
	for i, s := range order {
		hit := e.hit(m, s, order[0])
		verdict := e.verdict(m, s, order[0], hit)
		if verdict == Returned {
			if returned++; returned > e.query.Limit {
				verdict = Outranked
			}
		}
		if s.Seq == seq {
			return Explanation{verdict, i + 1, hit}, true
		}
	}
	return Explanation{}, false
}
