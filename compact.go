package memory

import (
	"context"
	"slices"

	"github.com/memory/memory/store"
)

// CompactOptions configures [Memory.Compact]. Nil and the zero value both mean the defaults.
type CompactOptions struct {
	DryRun bool // report, and change no fact
	Purge  bool // also delete facts of kind KindFact that have been cold for [Policy.ColdRetention]
	Erase  bool // also remove the bytes of all that was ever deleted, as [View.Erase] does
}

// Compaction says what [Memory.Compact] did, or would do.
type Compaction struct {
	Expired    int         `json:"expired"`
	Purged     int         `json:"purged"`
	Demoted    int         `json:"demoted"`  // moved to the cold tier by [Policy.MaxActive]
	Embedded   int         `json:"embedded"` // given the vector that they lacked
	FreedBytes int64       `json:"freed_bytes"`
	Adjustment *Adjustment `json:"adjustment,omitempty"` // made by self-tuning

	// NearDuplicates holds up to 100 pairs of one owner's facts that say nearly
	// the same, older first. They are never merged.
	NearDuplicates [][2]Fact `json:"near_duplicates"`

	// Warning says why some facts still lack a vector.
	Warning error `json:"-"`
}

// Compact looks after the whole store. It deletes expired facts, and nothing
// else unless asked. It makes each owner's least relevant facts cold where there
// are too many, passing over pinned and shared ones. It adds missing vectors and
// returns disk space.
//
// It is safe beside other writers, and commits as it goes: after an error, the
// result says what was done.
func (m *Memory) Compact(ctx context.Context, opts *CompactOptions) (c Compaction, err error) {
	defer wrap(&err, "compact")
	job := compactor{m: m, opts: orZero(opts), result: &c, active: map[store.Owner]*activeFacts{}, accesses: map[int64]int64{}}
	c.NearDuplicates = [][2]Fact{}
	for _, step := range []func(context.Context) error{job.survey, job.remove, job.demote, job.tune, job.embed, job.reclaim, job.findNearDuplicates} {
		if err := step(ctx); err != nil {
			return c, err
		}
	}
	return c, nil
}

// A compactor plans from one pass over the store, and checks each fact again as it changes it.
type compactor struct {
	m      *Memory
	opts   CompactOptions
	result *Compaction

	at             *moment
	owners         []store.Owner
	expired, stale queue
	active         map[store.Owner]*activeFacts
	accesses       map[int64]int64 // of the demotable facts, to tell those used since
}

// activeFacts are an owner's hot and warm facts.
type activeFacts struct {
	all       []candidate
	demotable []candidate
}

func (c *compactor) survey(ctx context.Context) (err error) {
	if err := c.m.flushUses(ctx); err != nil {
		return err
	}
	if c.at, err = c.m.moment(ctx); err != nil {
		return err
	}
	if c.owners, err = c.m.allOwners(ctx); err != nil {
		return err
	}
	return c.m.scan(ctx, func(r *store.Record) error {
		found := candidate{r.Seq, r.Created.UnixMicro(), c.at.policy.relevance(vitalsOf(r), c.at.now)}
		switch {
		case expired(r, c.at.now):
			c.expired = append(c.expired, found)
		case c.opts.Purge && c.at.longCold(r):
			spared, err := c.m.importedLately(ctx, c.at, r)
			if !spared {
				c.stale = append(c.stale, found)
			}
			return err
		case r.Kind == string(KindFact) && r.Replaced.IsZero() && c.at.policy.tier(found.relevance) != Cold:
			c.addActive(r, found)
		}
		return nil
	})
}

func (c *compactor) addActive(r *store.Record, found candidate) {
	for _, owner := range r.Links {
		if c.active[owner] == nil {
			c.active[owner] = new(activeFacts)
		}
		facts := c.active[owner]
		facts.all = append(facts.all, found)
		if demotable(r) {
			facts.demotable, c.accesses[r.Seq] = append(facts.demotable, found), r.Accesses
		}
	}
}

func (at *moment) longCold(r *store.Record) bool {
	then := at.now.Add(-at.policy.ColdRetention)
	return r.Kind == string(KindFact) && !r.BaseSince.After(then) && at.policy.tier(at.policy.relevance(vitalsOf(r), then)) == Cold
}

func (c *compactor) remove(ctx context.Context) (err error) {
	if c.opts.DryRun {
		c.result.Expired, c.result.Purged = len(c.expired), len(c.stale)
		return nil
	}
	everyone := func(store.Owner) bool { return true }
	c.result.Expired, err = c.m.unlinkAll(ctx, newQueue(c.expired), func(t *txn, r *store.Record) (err error) {
		if expired(r, t.now) {
			_, err = t.cut(r, everyone) // what was drawn from it has a lifetime of its own
		}
		return err
	})
	if err != nil {
		return err
	}
	c.result.Purged, err = c.m.unlinkAll(ctx, newQueue(c.stale), func(t *txn, r *store.Record) (err error) {
		if t.longCold(r) && len(t.uses[r.Seq]) == 0 {
			_, err = t.cut(r, everyone)
		}
		return err
	})
	return err
}

func (c *compactor) demote(ctx context.Context) error {
	if c.at.policy.MaxActive == 0 || c.at.policy.ColdBelow == 0 {
		return nil
	}
	var extra []int64
	for _, owner := range c.owners {
		if facts := c.active[owner]; facts != nil && len(facts.all) > c.at.policy.MaxActive {
			slices.SortFunc(facts.demotable, candidate.compare)
			kept := max(0, len(facts.demotable)-(len(facts.all)-c.at.policy.MaxActive))
			for _, found := range facts.demotable[kept:] {
				extra = append(extra, found.seq)
			}
		}
	}
	if c.opts.DryRun {
		c.result.Demoted = len(extra)
		return nil
	}
	for page := range slices.Chunk(extra, pageSize) {
		demoted, err := c.m.demote(ctx, store.Lookup{Seqs: page}, func(r *store.Record) bool { return r.Accesses == c.accesses[r.Seq] })
		if err != nil {
			return err
		}
		c.result.Demoted += demoted
	}
	return nil
}

func (c *compactor) tune(ctx context.Context) (err error) {
	c.result.Adjustment, err = c.m.tune(ctx, c.owners, c.result.Demoted, c.opts.DryRun)
	return err
}

func (c *compactor) embed(ctx context.Context) (err error) {
	if !c.opts.DryRun {
		c.result.Embedded, c.result.Warning, err = c.m.embedAllPending(ctx, nil)
	}
	return err
}

func (c *compactor) reclaim(ctx context.Context) error {
	before, err := c.m.store.Inspect(ctx, false)
	if err != nil || c.opts.DryRun {
		c.result.FreedBytes = before.FreeBytes
		return err
	}
	if c.opts.Erase {
		err = c.m.scrub(ctx)
	} else {
		err = c.m.store.Reclaim(ctx, false)
	}
	if err != nil {
		return err
	}
	after, err := c.m.store.Inspect(ctx, false)
	if err == nil {
		c.result.FreedBytes = max(0, before.Bytes-after.Bytes)
	}
	return err
}

func (c *compactor) findNearDuplicates(ctx context.Context) error {
	const maxPairs, maxCompared = 100, 1000
	for _, owner := range c.owners {
		if c.active[owner] == nil || len(c.result.NearDuplicates) == maxPairs {
			continue
		}
		compared := newQueue(c.active[owner].all)
		pairs, err := c.m.viewOf(owner).nearDuplicates(ctx, compared.take(maxCompared), maxPairs-len(c.result.NearDuplicates))
		if err != nil {
			return err
		}
		c.result.NearDuplicates = append(c.result.NearDuplicates, pairs...)
	}
	return nil
}
