package memory_test

import (
	"testing"
	"time"

	"github.com/memory/memory"
)

func TestForecastComesTrue(t *testing.T) {
	for _, used := range []bool{false, true} {
		m := open(t, nil)
		v := m.In(red)
		id := remember(t, v, "Staging is rebuilt on Mondays.")
		if m.Advance(3 * day); used {
			recalled(t, v, "staging")
		}
		f := must(v.Forecast(t.Context(), id))
		m.Advance(f.Cold.Sub(f.Now) - time.Minute)
		equal(t, "tier a minute before", must(v.Get(t.Context(), id)).Tier, memory.Warm)
		m.Advance(time.Minute)
		equal(t, "tier on time", must(v.Get(t.Context(), id)).Tier, memory.Cold)
		m.Advance(f.Until.Sub(f.Cold))
		equal(t, "last sample", f.Relevance[len(f.Relevance)-1], must(v.Get(t.Context(), id)).Relevance)

		must(v.Update(t.Context(), id, memory.Edit{Pinned: new(true)}))
		equal(t, "a pinned fact turns cold", must(v.Forecast(t.Context(), id)).Cold, time.Time{})
		fails(t, errOf(m.In(blue).Forecast(t.Context(), id)), memory.ErrNotFound, id)
	}
}
