package memory

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/memory/memory/store"
)

// An Adjustment is one change that self-tuning made to the [Policy]. There is
// at most one a day. The rate stays between half and twice the configured one,
// and the cold threshold between half and all of the configured one.
type Adjustment struct {
	Time      time.Time `json:"time"`
	Reason    string    `json:"reason"`
	DecayRate float64   `json:"decay_rate"` // from then on
	ColdBelow float64   `json:"cold_below"` // from then on
}

const (
	missesKey      = "misses" // kept per owner, so that owners' writes stay independent
	missesToAdjust = 3
	rateStep       = 1.1
	coldStep       = 0.02
	maxAdjustments = 100
)

// countMiss notes that one of the owner's cold facts turned out to be needed.
func (t *txn) countMiss(owner store.Owner) error {
	return editValue(t, owner, missesKey, 0, func(misses *int) error {
		*misses++
		return nil
	})
}

// tune returns the adjustment that overflow and misses call for, or nil, and saves it unless dryRun.
func (m *Memory) tune(ctx context.Context, owners []store.Owner, overflow int, dryRun bool) (a *Adjustment, err error) {
	_, err = m.write(ctx, func(t *txn) error {
		a = nil
		if past := t.settings.Adjustments; len(past) > 0 && t.now.Sub(past[len(past)-1].Time) < day {
			return nil
		}
		misses, err := t.takeMisses(owners)
		if err != nil {
			return err
		}
		if a = t.settings.adjustment(t.now, overflow, misses); a == nil || dryRun {
			clear(t.values) // the misses stay counted
			return nil
		}
		return t.editSettings(func(s *settings) {
			s.Adjustments = append(s.Adjustments[max(0, len(s.Adjustments)-maxAdjustments+1):], *a)
		})
	})
	return a, err
}

// takeMisses returns the misses since the last adjustment, and has t reset them.
func (t *txn) takeMisses(owners []store.Owner) (total int, err error) {
	if !t.policy.TuneOnMisses {
		return 0, nil
	}
	for _, owner := range owners {
		err := editValue(t, owner, missesKey, nil, func(misses **int) error {
			total, *misses = total+orZero(*misses), nil
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return total, nil
}

func (s *settings) adjustment(now time.Time, overflow, misses int) *Adjustment {
	before := s.tuned()
	rate, cold := before.DecayRate, before.ColdBelow
	var reasons []string
	if s.Policy.TuneOnOverflow && overflow > 0 {
		rate *= rateStep
		reasons = append(reasons, fmt.Sprintf("%d facts were over the cap", overflow))
	}
	if misses >= missesToAdjust {
		rate, cold = rate/rateStep, cold-coldStep
		reasons = append(reasons, fmt.Sprintf("%d cold facts were needed", misses))
	}
	rate = min(max(rate, s.Policy.DecayRate/2), s.Policy.DecayRate*2, 1)
	cold = max(cold, s.Policy.ColdBelow/2)
	if rate == before.DecayRate && cold == before.ColdBelow {
		return nil
	}
	return &Adjustment{Time: now, Reason: strings.Join(reasons, "; "), DecayRate: rate, ColdBelow: cold}
}
