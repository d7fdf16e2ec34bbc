package memorytest_test

import (
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/memorytest"
)

func ExampleNew() {
	_ = func(t *testing.T) { // the body of a test
		m := memorytest.New(t, nil)
		v := m.In(memory.Scope{Agent: "reviewer"})
		saved, err := v.Remember(t.Context(), "Staging is rebuilt on Mondays", nil)
		if err != nil {
			t.Fatal(err)
		}

		m.Advance(60 * 24 * time.Hour)
		if fact, err := v.Get(t.Context(), saved.ID); err != nil || fact.Tier != memory.Cold {
			t.Errorf("tier after 60 idle days = %q, %v; want cold", fact.Tier, err)
		}
	}
}
