package server_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/server"
)

func TestTheForecastComesTrue(t *testing.T) {
	for _, used := range []bool{false, true} {
		c := newClient(t, nil, server.Options{})
		ctx, v := t.Context(), c.m.In(memory.Scope{Project: "ops"})
		id := got(v.Remember(ctx, "Staging is rebuilt on Mondays.", nil)).ID
		if c.m.Advance(72 * time.Hour); used {
			got(v.Recall(ctx, "staging", nil))
		}
		type forecast struct {
			Cold      time.Time `json:"cold_at"`
			Until     time.Time
			Relevance []float64
		}
		read := func() forecast {
			var inspection struct{ Forecast forecast }
			got(0, json.Unmarshal([]byte(c.ok("GET /api/page/fact", `{"projectId":"ops","id":%q}`, id).String()), &inspection))
			return inspection.Forecast
		}
		f := read()
		c.m.Advance(f.Cold.Sub(c.m.Now()) - time.Minute)
		same(t, "tier a minute before", got(v.Get(ctx, id)).Tier, memory.Warm)
		c.m.Advance(time.Minute)
		same(t, "tier on time", got(v.Get(ctx, id)).Tier, memory.Cold)
		c.m.Advance(f.Until.Sub(f.Cold))
		same(t, "last sample", f.Relevance[len(f.Relevance)-1], got(v.Get(ctx, id)).Relevance)

		got(v.Update(ctx, id, memory.Edit{Pinned: new(true)}))
		same(t, "a pinned fact turns cold", read().Cold, time.Time{})
	}
}
