package memory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/memory/memory/store"
)

// A merger adds batches of lines to a store that may have data of its own, and other writers.
type merger struct {
	m      *Memory
	dryRun bool

	outcome Imported            // of the last batch
	addedTo map[store.Owner]int // likewise
	threads threadPlans

	exportModel string            // of the export being read
	renamed     map[string]string // ids of the input that stand for other ids in the store
	rehearsed   map[uint64]bool   // ids and keys that a dry run would have stored
}

func newMerger(m *Memory, dryRun bool) *merger {
	return &merger{
		m: m, dryRun: dryRun, addedTo: map[store.Owner]int{}, threads: threadPlans{plans: map[ownerKey]*threadPlan{}},
		renamed: map[string]string{}, rehearsed: map[uint64]bool{},
	}
}

// A conflict says why the store's version of something was kept.
type conflict string

func (c conflict) Error() string { return string(c) }

func (g *merger) commit(ctx context.Context, batch []importLine) error {
	attempts := 0
	_, err := g.m.write(ctx, func(t *txn) error {
		attempts++
		g.threads.begin(attempts > 1)
		if err := g.apply(t, batch); err != nil {
			return err
		}
		if g.dryRun {
			t.written, t.values = nil, nil
		}
		return nil
	})
	return err
}

func (g *merger) apply(t *txn, batch []importLine) error {
	g.outcome = Imported{Line: batch[len(batch)-1].number}
	clear(g.addedTo)
	if err := t.loadCounterparts(batch); err != nil {
		return err
	}
	for _, line := range batch {
		if f := line.fact; f != nil && t.records[f.ID] != nil && f.is(t.records[f.ID]) {
			g.threads.align(&f.Record, t.records[f.ID])
		}
	}
	for _, line := range batch {
		err := g.applyLine(t, line)
		if kept, ok := errors.AsType[conflict](err); ok {
			g.outcome.Skipped = append(g.outcome.Skipped, Skipped{line.number, string(kept), true})
		} else if err != nil {
			return err
		}
	}
	g.threads.saveCounters(t)
	return nil
}

func (g *merger) applyLine(t *txn, line importLine) error {
	switch {
	case line.problem != nil:
		g.outcome.Skipped = append(g.outcome.Skipped, Skipped{Line: line.number, Reason: reason(line.problem)})
	case line.fact != nil:
		return g.mergeFact(t, line.fact)
	case line.value != nil:
		return g.mergeValue(t, *line.value)
	case line.settings != nil:
		return g.mergeSettings(t, line.settings)
	}
	return nil
}

// mergeSettings adopts an export's policy only where it can change the fate of no other fact.
func (g *merger) mergeSettings(t *txn, from *settings) error {
	g.exportModel = from.Model
	if from.tuned() == t.policy && from.Policy == t.settings.Policy && len(from.Adjustments) <= len(t.settings.Adjustments) {
		return nil
	}
	others, err := t.m.store.Records(t.ctx, store.Lookup{Limit: 1})
	if err != nil {
		return err
	}
	if len(others)+len(t.written) > 0 || t.policy != *DefaultPolicy() && t.policy != from.Policy {
		return conflict("the store keeps its own policy, which differs from the export's")
	}
	t.policy = from.tuned()
	return t.editSettings(func(s *settings) { s.Policy, s.Adjustments = from.Policy, from.Adjustments })
}

func (g *merger) mergeValue(t *txn, v store.Value) error {
	if thread, ok := strings.CutPrefix(v.Key, threadPrefix); ok {
		raised, err := g.threads.raise(t, thread, v)
		if raised {
			g.outcome.Values++
		}
		return err
	}
	stored := t.values[ownerKey{v.Owner, v.Key}]
	if stored == nil {
		values, err := t.m.store.Values(t.ctx, v.Owner, v.Key)
		if err != nil {
			return err
		}
		if len(values) > 0 && values[0].Key == v.Key {
			stored = &values[0]
		}
	}
	if stored == nil {
		t.values[ownerKey{v.Owner, v.Key}] = &v
		g.outcome.Values++
	} else if !bytes.Equal(stored.Data, v.Data) {
		return conflict(fmt.Sprintf("%s keeps its own %q, which differs", describeOwner(v.Owner), v.Key))
	}
	return nil
}

func (g *merger) add(t *txn, f *importFact, r *store.Record) error {
	if r.Thread != "" {
		present, err := g.threads.place(t, r, f.exact)
		if present {
			g.outcome.Present++
		}
		if err != nil || present {
			return err
		}
	}
	if r.ID == "" {
		r.ID = t.m.opts.NewID()
	}
	if err := cmp.Or(t.settleDecay(f, r), g.settleVectors(t, r)); err != nil {
		return err
	}
	t.put(r)
	g.outcome.Added++
	for _, owner := range r.Links {
		g.addedTo[owner]++
	}
	return g.rename(t, f, r)
}

// settleVectors drops vectors that cannot be compared with the store's of the
// same model. A store without a model takes the embedder's, or with none the export's.
func (g *merger) settleVectors(t *txn, r *store.Record) error {
	if r.Model == "" {
		return nil
	}
	usable := t.m.opts.Embedder.Model().Name
	if t.m.keywordsOnly() {
		usable = g.exportModel
	}
	if t.settings.Model == "" && r.Model == usable {
		adopted := *t.settings
		err := t.editSettings(func(s *settings) {
			s.Model, s.Dimensions = cmp.Or(s.Model, r.Model), cmp.Or(s.Dimensions, r.Dimensions)
			adopted.Model, adopted.Dimensions = s.Model, s.Dimensions
		})
		if t.settings = &adopted; err != nil {
			return err
		}
	}
	if r.Model == t.settings.Model && r.Dimensions != t.settings.Dimensions {
		r.Model, r.Dimensions, r.Vectors = "", 0, nil
	}
	return nil
}

// coldImportKey holds when an export last brought the owner a cold fact.
const coldImportKey = "cold import"

// settleDecay sees to it that a cold fact has the whole retention ahead of it.
func (t *txn) settleDecay(f *importFact, r *store.Record) error {
	relevance := t.policy.relevance(vitalsOf(r), t.now)
	cold := t.policy.tier(relevance) == Cold
	if f.exact {
		if key := (ownerKey{r.Links[0], coldImportKey}); !cold || r.Kind != string(KindFact) || t.values[key] != nil {
			return nil
		}
		return editValue(t, r.Links[0], coldImportKey, time.Time{}, func(at *time.Time) error {
			*at = later(*at, t.now)
			return nil
		})
	}
	if r.Expires.IsZero() && !f.ownOwners {
		r.Expires = t.expiry(r.Category, 0)
	}
	// The decay curve stays the same when it is restated from now.
	decayed := t.policy.relevance(vitals{base: r.Base, baseSince: r.BaseSince.UnixMicro(), used: true}, t.now)
	const tolerance = 0.01
	if f.relevance != nil && *f.relevance < relevance-tolerance && !vitalsOf(r).constant {
		r.Base, r.BaseSince = decayed-(relevance-*f.relevance), later(r.BaseSince, t.now)
	} else if cold {
		r.Base, r.BaseSince = decayed, later(r.BaseSince, t.now)
	}
	return nil
}

// importedLately reports whether r may have come from an export within the cold retention.
func (m *Memory) importedLately(ctx context.Context, at *moment, r *store.Record) (bool, error) {
	for _, owner := range r.Links {
		var last time.Time
		_, err := loadValue(ctx, m.store, owner, coldImportKey, &last)
		if err != nil || r.Created.Before(last) && last.After(at.now.Add(-at.policy.ColdRetention)) {
			return true, err
		}
	}
	return false, nil
}
