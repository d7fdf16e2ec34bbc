package memorytest_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/memorytest"
)

func story(t *testing.T) []memory.Hit {
	m := memorytest.New(t, nil)
	v := m.In(memory.Scope{Agent: "reviewer"})
	for _, text := range []string{"Deploys need a review", "Deploys happen on Tuesday", "Lunch is at noon"} {
		if _, err := v.Remember(t.Context(), text, nil); err != nil {
			t.Fatal(err)
		}
	}
	m.Advance(60 * 24 * time.Hour)
	found, err := v.Recall(t.Context(), "deploys on Tuesday", nil)
	if err != nil || len(found.Hits) == 0 {
		t.Fatalf("Recall = %v, %v; want hits", found, err)
	}
	return found.Hits
}

func TestEveryRunIsTheSame(t *testing.T) {
	first, second := story(t), story(t)
	if !reflect.DeepEqual(first, second) {
		t.Errorf("two runs differ:\n%+v\n%+v", first, second)
	}
	if best := first[0]; best.ID != "00000000-0000-4000-8000-000000000002" || best.Tier != memory.Cold {
		t.Errorf("best hit = %s, %s; want the second id, cold", best.ID, best.Tier)
	}
}

// A complaintLog keeps what would fail a test.
type complaintLog struct {
	testing.TB
	complaints int
}

func (l *complaintLog) Error(...any) { l.complaints++ }

func TestAnotherClockCannotBeAdvanced(t *testing.T) {
	log, fixed := &complaintLog{TB: t}, time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)
	m := memorytest.New(log, &memory.Options{Now: func() time.Time { return fixed }})
	if m.Advance(time.Hour); log.complaints != 1 || !m.Now().Equal(fixed) {
		t.Errorf("%d complaints and the time %v, want 1 and %v", log.complaints, m.Now(), fixed)
	}
}
