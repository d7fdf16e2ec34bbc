package memory

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/memory/memory/internal/index"
	"github.com/memory/memory/internal/rank"
)

const (
	maxRecallLimit = 1000
	usedHits       = 3 // the best hits of a query count as used
)

// RecallOptions configures [View.Recall]. Nil and the zero value both mean the defaults.
type RecallOptions struct {
	Filter   Filter  // applied before the limit
	Limit    int     // up to 1,000; 0 means 10
	MinScore float64 // 0 means the score at which a hit is likely relevant; negative means no minimum
	Peek     bool    // do not count the best hits as used
}

// Recalled is the outcome of a search.
type Recalled struct {
	Hits []Hit // best first; none if nothing is relevant

	// Warning says why some or all facts were searched by keywords only.
	Warning error
}

// A Hit is a fact that matched.
type Hit struct {
	Fact
	Score float64 `json:"score"` // from 0 to 1
}

// Recall finds the facts that bear on a query of up to 64 KiB, by keywords and
// by meaning, in every tier. The query is plain text, with no syntax. The three
// best hits count as used, after their relevance has been reported.
func (v *View) Recall(ctx context.Context, query string, opts *RecallOptions) (_ Recalled, err error) {
	defer wrap(&err, "recall")
	o := orZero(opts)
	if err := cmp.Or(checkText("the query", query, maxDetail), o.check()); err != nil {
		return Recalled{}, err
	}
	at, err := v.moment(ctx)
	if err != nil {
		return Recalled{}, err
	}
	ranked, warning, err := v.search(ctx, at, query, o)
	if err != nil {
		return Recalled{}, err
	}
	seqs, scores := make([]int64, len(ranked)), map[int64]float64{}
	for i, hit := range ranked {
		seqs[i], scores[hit.Seq] = hit.Seq, hit.Score
	}
	records, err := v.fetchRecords(ctx, seqs)
	if err != nil {
		return Recalled{}, err
	}
	hits := make([]Hit, len(records))
	for i, r := range records {
		hits[i] = Hit{Fact: at.fact(r, v.maySee), Score: scores[r.Seq]}
	}
	if !o.Peek && o.Filter.AsOf.IsZero() {
		v.m.recordUses(at.now, seqs[:min(len(seqs), usedHits)]...)
	}
	return Recalled{Hits: hits, Warning: warning}, nil
}

func (o *RecallOptions) check() error {
	if o.Limit < 0 || o.Limit > maxRecallLimit {
		return invalid("the limit is %d, not between 1 and %d", o.Limit, maxRecallLimit)
	}
	if math.IsNaN(o.MinScore) || o.MinScore > 1 {
		return invalid("the minimum score is %v, and scores are between 0 and 1", o.MinScore)
	}
	return nil
}

// search ranks the view's facts without fetching them or recording a use.
func (v *View) search(ctx context.Context, at *moment, query string, o RecallOptions) (hits []rank.Hit, warning, err error) {
	filter, err := v.indexFilter(ctx, at, &o.Filter)
	if err != nil {
		return nil, nil, err
	}
	vector, warning, err := v.m.embedQuery(ctx, at.settings, query)
	if err != nil {
		return nil, nil, err
	}
	err = v.m.readIndex(ctx, at, index.Full, func(r *index.Reader) error {
		if n := r.Unembedded(); n > 0 && vector != nil {
			warning = fmt.Errorf("%d facts have no vector yet and are found by keywords only; re-embed the store", n)
		}
		hits = rank.Search(r, rank.Query{
			Text: query, Vector: vector, Baseline: v.m.opts.Embedder.Model().Baseline, Filter: filter,
			Limit: cmp.Or(o.Limit, 10), MinScore: o.MinScore, Now: at.now,
			Relevance: func(e index.Entry) float64 { return max(at.relevance(e), 0) },
		}).Hits
		return nil
	})
	return hits, warning, err
}
