package memory

import (
	"cmp"
	"context"
	"maps"
	"time"

	"github.com/memory/memory/store"
)

// An Edit says what [View.Update] changes. A nil field is left alone:
//
//	v.Update(ctx, id, memory.Edit{Pinned: new(true)})
type Edit struct {
	Text       *string
	Title      *string
	Category   *string
	Tags       []string          // replaces all of them
	Attributes map[string]string // replaces all of them
	Author     *string
	Time       *time.Time
	Source     *string
	SourceID   *string
	Importance *float64
	Confidence *float64
	Pinned     *bool
	TTL        *time.Duration // from now; 0 means that it never expires
}

// Update changes a fact in place, for all its owners, and is not a use. Text,
// vectors and keywords change together. Text that repeats another current fact
// gives [ErrConflict]. To keep the old text as history, see [RememberOptions.Replaces].
func (v *View) Update(ctx context.Context, id string, edit Edit) (saved Saved, err error) {
	defer wrap(&err, "update")
	if orZero(edit.TTL) < 0 {
		return Saved{}, invalid("the TTL is negative")
	}
	var z vectorizer
	var reworded *store.Record
	saved.Fact, err = v.withFact(ctx, id, (*View).writable, func(t *txn, r *store.Record) error {
		before := *r
		edit.apply(t.moment, r)
		if err := checkRecord(r); err != nil {
			return err
		}
		if reworded = nil; passage(r) != passage(&before) {
			reworded = r
			if err := v.reword(t, &z, r, &before); err != nil {
				return err
			}
		}
		return v.putUnique(t, r)
	})
	if err == nil && reworded != nil {
		saved.Warning, saved.Near = z.warning, v.near(ctx, reworded)
	}
	return saved, err
}

func (e *Edit) apply(at *moment, r *store.Record) {
	wasTemporary := r.Category == CategoryTemporary
	if r.Pinned && e.Pinned != nil && !*e.Pinned {
		refresh(r, at.now) // it fades from now, not from before it was pinned
	}
	set(&r.Text, e.Text)
	set(&r.Title, e.Title)
	set(&r.Category, e.Category)
	set(&r.Author, e.Author)
	set(&r.Source, e.Source)
	set(&r.SourceID, e.SourceID)
	set(&r.Importance, e.Importance)
	set(&r.Confidence, e.Confidence)
	set(&r.Pinned, e.Pinned)
	if e.Time != nil {
		r.Time = cmp.Or(instant(*e.Time), r.Created)
	}
	if e.Tags != nil {
		r.Tags = union(e.Tags, nil)
	}
	if e.Attributes != nil {
		r.Attributes = maps.Clone(e.Attributes)
	}
	if e.TTL != nil {
		r.Expires = at.expiry("", *e.TTL)
	} else if wasTemporary != (r.Category == CategoryTemporary) {
		r.Expires = at.expiry(r.Category, 0)
	}
	r.Updated = later(r.Updated, at.now)
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// rekey reports whether r now says something else than before, and keeps its duplicate key in step.
func rekey(r, before *store.Record) bool {
	key := textKey(r)
	if key == textKey(before) {
		return false
	}
	if r.Thread == "" && r.Replaced.IsZero() {
		r.Key = key
	}
	return true
}

// reword brings everything that was derived from r's former text up to date.
func (v *View) reword(t *txn, z *vectorizer, r, before *store.Record) error {
	if rekey(r, before) {
		if err := t.withdraw(r, r.Links, true); err != nil {
			return err
		}
	}
	return z.fill(t, r)
}
