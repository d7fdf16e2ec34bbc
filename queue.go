package memory

import "cmp"

// A candidate is a fact that has not been fetched yet.
type candidate struct {
	seq, created int64
	relevance    float64
}

// compare puts the most relevant first, then the newest.
func (a candidate) compare(b candidate) int {
	return cmp.Or(cmp.Compare(b.relevance, a.relevance), cmp.Compare(b.created, a.created), cmp.Compare(b.seq, a.seq))
}

// A queue is a binary heap, so that taking the first few of many does not sort them all.
type queue []candidate

// newQueue reorders candidates in place.
func newQueue(candidates []candidate) queue {
	q := queue(candidates)
	for i := len(q)/2 - 1; i >= 0; i-- {
		q.sink(i)
	}
	return q
}

// take removes up to n candidates, best first, and returns their sequence numbers.
func (q *queue) take(n int) []int64 {
	seqs := make([]int64, min(n, len(*q)))
	for i := range seqs {
		last := len(*q) - 1
		seqs[i], (*q)[0] = (*q)[0].seq, (*q)[last]
		*q = (*q)[:last]
		q.sink(0)
	}
	return seqs
}

func (q queue) sink(i int) {
	for child := 2*i + 1; child < len(q); i, child = child, 2*child+1 {
		if child+1 < len(q) && q[child+1].compare(q[child]) < 0 {
			child++
		}
		if q[i].compare(q[child]) <= 0 {
			return
		}
		q[i], q[child] = q[child], q[i]
	}
}
