package index

import (
	"math"
	"slices"
	"sync"

	"github.com/memory/memory/internal/index/packed"
)

// Keywords is a list of terms, looked up. Its statistics cover every record
// that the Reader's owners hold, selected or not, and no others.
type Keywords struct {
	s      *Selection
	lists  [][]packed.Posting // of each view, for each term
	counts []int              // of the records with each term
}

// BM25 holds the parameters of the Okapi BM25 score.
type BM25 struct {
	K1, B   float64   // K1 is at least 0, and B between 0 and 1
	Weights []float64 // multiply each term's IDF; nil means 1. A term of weight 0 or less is ignored.
}

// Keywords looks up terms made by terms.Append. It needs a [Full] read.
func (s *Selection) Keywords(terms []string) *Keywords {
	views := s.r.views
	k := &Keywords{s: s, lists: make([][]packed.Posting, len(views)*len(terms)), counts: make([]int, len(terms))}
	data, size := make([][]byte, len(k.lists)), 0
	for i := range data {
		data[i] = views[i/len(terms)].postings.Get(terms[i%len(terms)])
		size += len(data[i])
	}
	free := make([]packed.Posting, size)
	for i := range data {
		list := packed.ReadPostings(free[:0], data[i])
		if v := &views[i/len(terms)]; v.shadowed || v.count < v.rows {
			list = slices.DeleteFunc(list, func(p packed.Posting) bool { return !v.held.Has(int(p.Row)) })
		}
		k.lists[i], free = list, free[len(list):]
		k.counts[i%len(terms)] += len(list)
	}
	return k
}

// Records returns how many records have term number i.
func (k *Keywords) Records(i int) int { return k.counts[i] }

// IDF returns the inverse document frequency of term number i, which is above 0.
func (k *Keywords) IDF(i int) float64 {
	n := float64(k.counts[i])
	return math.Log(1 + (float64(k.s.r.count)-n+0.5)/(n+0.5))
}

// Frequency returns how often term number i occurs in d.
func (k *Keywords) Frequency(d Doc, i int) int {
	list, row := k.lists[d.view()*len(k.counts)+i], uint16(d.row())
	for len(list) > 1 {
		if half := len(list) / 2; list[half].Row <= row {
			list = list[half:]
		} else {
			list = list[:half]
		}
	}
	if len(list) == 0 || list[0].Row != row {
		return 0
	}
	return int(list[0].Count)
}

// sumsPool holds arrays of zeros, one for each row of a segment.
var sumsPool = sync.Pool{New: func() any { return new([maxSegmentRows]float32) }}

// Top returns the n selected records with the highest score, among those with any of the terms.
func (k *Keywords) Top(n int, params BM25) []Hit {
	if n <= 0 || k.s.r.terms == 0 {
		return nil
	}
	weights := make([]float32, len(k.counts))
	for i := range weights {
		weight := 1.0
		if params.Weights != nil {
			weight = max(params.Weights[i], 0)
		}
		weights[i] = float32(weight * k.IDF(i) * (params.K1 + 1))
	}
	fixed, perTerm := float32(params.K1*(1-params.B)), float32(params.K1*params.B/k.s.r.MeanLength())
	best, sums := newTop(k.s, n), sumsPool.Get().(*[maxSegmentRows]float32)
	for i := range k.s.r.views {
		v, selected, lists := &k.s.r.views[i], k.s.rows[i], k.lists[i*len(weights):][:len(weights)]
		for term, list := range lists {
			for _, p := range list {
				if selected.Has(int(p.Row)) {
					count := float32(p.Count)
					sums[p.Row%maxSegmentRows] += weights[term] * count / (count + fixed + perTerm*float32(v.length(int(p.Row))))
				}
			}
		}
		for _, list := range lists {
			for _, p := range list {
				sum := &sums[p.Row%maxSegmentRows]
				if score := float64(*sum); score >= best.floor && score > 0 {
					best.offer(v.first+Doc(p.Row), score)
				}
				*sum = 0
			}
		}
	}
	sumsPool.Put(sums)
	return best.hits()
}
