package memory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/memory/memory/store"
)

// History returns the versions of a fact, oldest first, given the id of any of them.
func (v *View) History(ctx context.Context, id string) (history []Fact, err error) {
	defer wrap(&err, "history")
	_, err = v.withFact(ctx, id, (*View).visible, func(t *txn, r *store.Record) error {
		versions, err := t.versions(r)
		for _, version := range versions {
			if slices.ContainsFunc(version.Links, v.maySee) && !expired(version, t.now) {
				history = append(history, t.fact(*version, v.maySee))
			}
		}
		return err
	})
	return history, err
}

// Restore makes a replaced fact current again, under its own id, in place of the
// latest version. A copy keeps its earlier place in the history.
func (v *View) Restore(ctx context.Context, id string) (fact Fact, err error) {
	defer wrap(&err, "restore")
	return v.withFact(ctx, id, (*View).writable, func(t *txn, r *store.Record) error {
		if r.Replaced.IsZero() {
			return nil
		}
		versions, err := t.versions(r)
		if err != nil {
			return err
		}
		latest, err := t.leaveCopy(r)
		if err != nil {
			return err
		}
		if last := versions[len(versions)-1]; last != r {
			latest = last
		}
		if latest.Replaced.IsZero() {
			if !slices.ContainsFunc(latest.Links, v.mayWrite) {
				return fmt.Errorf("the current version is %w or outside the scope", ErrReadOnly)
			}
			r.Links = slices.Clone(latest.Links)
		}
		r.ReplacedBy, r.Replaced, r.Restored, r.Updated, r.Key = "", time.Time{}, t.now, later(r.Updated, t.now), textKey(r)
		refresh(r, t.now)
		t.succeed(latest, r, t.now)
		return v.putUnique(t, r)
	})
}

// leaveCopy puts a copy of r in r's place among its versions.
func (t *txn) leaveCopy(r *store.Record) (*store.Record, error) {
	stand := *r
	stand.ID, stand.Seq, stand.Version = t.m.opts.NewID(), 0, 0
	t.put(&stand)
	if err := t.join(r.Replaces, stand.ID); err != nil {
		return nil, err
	}
	return &stand, t.join(stand.ID, r.ReplacedBy)
}

// replace stores the draft's record r as the next version of the fact that it names.
func (v *View) replace(t *txn, w *plannedWrite, r *store.Record) error {
	old, err := v.writable(t, w.Replaces)
	switch {
	case err != nil:
		return err
	case !old.Replaced.IsZero():
		return fmt.Errorf("%w: fact %s was replaced already; replace its latest version", ErrConflict, old.ID)
	case old.Thread != "":
		return invalid("fact %s is a thread member, which can be updated but not replaced", old.ID)
	case w.Level != "" && !slices.Contains(old.Links, r.Links[0]):
		return invalid("fact %s is not at level %s", old.ID, w.Level)
	}
	r.Links, r.Kind = slices.Clone(old.Links), cmp.Or(string(w.Kind), old.Kind)
	if err := t.holdSources(r.DrawnFrom, r.Links[slices.IndexFunc(r.Links, v.mayWrite)]); err != nil {
		return err
	}
	if r.Key = textKey(r); r.Key == old.Key {
		return t.reinforce(w, old)
	}
	r.Title, r.Category, r.Importance, r.Pinned = old.Title, old.Category, old.Importance, old.Pinned
	r.Tags, r.Attributes = old.Tags, old.Attributes
	w.label(r)
	r.Expires = t.expiry(r.Category, w.TTL)
	if err := checkRecord(r); err != nil {
		return err
	}
	w.create(t, r)
	t.succeed(old, r, r.Time)
	return v.putUnique(t, r)
}

// succeed makes next the version after old, which stops being current at the given time.
func (t *txn) succeed(old, next *store.Record, at time.Time) {
	old.Key, old.ReplacedBy, old.Replaced, next.Replaces = "", next.ID, cmp.Or(old.Replaced, at), old.ID
	t.put(old)
}

// join makes two versions neighbours. Either id may be empty.
func (t *txn) join(olderID, newerID string) error {
	older, err := t.get(olderID)
	if err != nil {
		return err
	}
	newer, err := t.get(newerID)
	if older != nil {
		older.ReplacedBy = newerID
		t.put(older)
	}
	if newer != nil {
		newer.Replaces = olderID
		t.put(newer)
	}
	return err
}

// versions returns r and all its versions, whoever owns them, oldest first.
func (t *txn) versions(r *store.Record) ([]*store.Record, error) {
	seen := map[*store.Record]bool{r: true} // an imported history may be a loop
	follow := func(next func(*store.Record) string) (found []*store.Record, err error) {
		for at := r; ; found = append(found, at) {
			if at, err = t.get(next(at)); at == nil || seen[at] {
				return found, err
			}
			seen[at] = true
		}
	}
	older, err := follow(func(r *store.Record) string { return r.Replaces })
	if err != nil {
		return nil, err
	}
	newer, err := follow(func(r *store.Record) string { return r.ReplacedBy })
	slices.Reverse(older)
	return slices.Concat(older, []*store.Record{r}, newer), err
}
