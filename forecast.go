package memory

import (
	"context"
	"sort"
	"time"

	"github.com/memory/memory/store"
)

// A Forecast says how a fact fades if it is not used again and the [Policy] stays as it is.
type Forecast struct {
	Now time.Time `json:"now"`

	// Cold is when it turns or turned cold, to the minute; zero if not within 100 years.
	Cold time.Time `json:"cold_at,omitzero"`

	// Relevance is sampled at even intervals from From, when it was last set,
	// to Until, which is after both Now and Cold.
	Relevance []float64 `json:"relevance"`
	From      time.Time `json:"from"`
	Until     time.Time `json:"until"`

	// The bounds of the tiers, as in force.
	HotAbove  float64 `json:"hot_above"`
	ColdBelow float64 `json:"cold_below"`
}

// Forecast returns the decay curve of a fact. This is not a use.
func (v *View) Forecast(ctx context.Context, id string) (f Forecast, err error) {
	defer wrap(&err, "forecast")
	_, err = v.withFact(ctx, id, (*View).visible, func(t *txn, r *store.Record) error {
		used := *r
		t.uses.addTo(&used)
		f = t.policy.forecast(vitalsOf(&used), t.now)
		return nil
	})
	return f, err
}

func (p *Policy) forecast(v vitals, now time.Time) Forecast {
	const samples, century = 61, int(36525 * day / time.Minute)
	f := Forecast{Now: now, From: time.UnixMicro(min(v.baseSince, now.UnixMicro())).UTC(), HotAbove: p.HotAbove, ColdBelow: p.ColdBelow}
	after := func(minutes int) time.Time { return f.From.Add(time.Duration(minutes) * time.Minute) }
	if minutes := sort.Search(century, func(n int) bool { return p.tier(p.relevance(v, after(n))) == Cold }); minutes < century {
		f.Cold = after(minutes)
	}
	interval := max(min(later(now, f.Cold).Sub(f.From), 36525*day)/(samples-1)*4/3, 12*time.Hour)
	for i := range samples {
		f.Until = f.From.Add(time.Duration(i) * interval)
		f.Relevance = append(f.Relevance, max(p.relevance(v, f.Until), 0))
	}
	return f
}
