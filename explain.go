package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/memory/memory/internal/index"
	"github.com/memory/memory/internal/rank"
	"github.com/memory/memory/store"
)

// A Signal is one part of the case for a hit. The set of signals may change between releases.
type Signal struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`  // its main measure, such as the similarity for "meaning"
	Points float64 `json:"points"` // hits are in order of their sum
	Share  float64 `json:"share"`  // of all the hit's points, for and against; from -1 to 1
}

// A Verdict says why a search does or does not return a fact.
type Verdict string

// The verdicts.
const (
	VerdictReturned    Verdict = "returned"
	VerdictFiltered    Verdict = "filtered"     // it was replaced, or the filter leaves it out
	VerdictNotProposed Verdict = "not proposed" // too many facts are closer, both by keywords and by meaning
	VerdictUnrelated   Verdict = "unrelated"    // too little ties it to the query
	VerdictLowScore    Verdict = "low score"    // it scores under MinScore
	VerdictOutranked   Verdict = "outranked"    // better hits fill the limit
)

// An Explanation is the fate of one fact in a search.
type Explanation struct {
	Hit
	Verdict Verdict `json:"verdict"`
	Rank    int     `json:"rank,omitempty"` // from 1; 0 if it was filtered or not proposed

	// Warning is that of [Recalled].
	Warning error `json:"-"`
}

// Explain says what [View.Recall] makes of the fact with an id, and why. This
// is not a use. For a fact that is not returned, the score and rank are those
// from before any reranker.
func (v *View) Explain(ctx context.Context, query, id string, opts *RecallOptions) (_ Explanation, err error) {
	defer wrap(&err, "explain")
	o := orZero(opts)
	o.Explain = true
	if err := cmp.Or(checkText("the query", query, maxDetail), o.check()); err != nil {
		return Explanation{}, err
	}
	var seq int64
	fact, err := v.withFact(ctx, id, (*View).visible, func(_ *txn, r *store.Record) error {
		seq = r.Seq
		return nil
	})
	if err != nil {
		return Explanation{}, err
	}
	at, err := v.moment(ctx)
	if err != nil {
		return Explanation{}, err
	}
	hits, warning, err := v.search(ctx, at, query, o)
	if err != nil {
		return Explanation{}, err
	}
	if i := slices.Index(seqsOf(hits), seq); i >= 0 {
		return Explanation{newHit(fact, hits[i]), VerdictReturned, i + 1, warning}, nil
	}
	var x rank.Explanation
	if _, err := v.withQuery(ctx, at, query, o, func(r *index.Reader, q rank.Query) { x = rank.Explain(r, q, seq) }); err != nil {
		return Explanation{}, err
	}
	verdict := [...]Verdict{
		rank.Filtered: VerdictFiltered, rank.NotProposed: VerdictNotProposed, rank.Unrelated: VerdictUnrelated, rank.LowScore: VerdictLowScore,
		rank.Outranked: VerdictOutranked, rank.Returned: VerdictOutranked, // by the reranker
	}[x.Verdict]
	return Explanation{newHit(fact, x.Hit), verdict, x.Rank, warning}, nil
}
