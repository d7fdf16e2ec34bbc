package memory

import (
	"context"
	"fmt"
	"slices"

	"github.com/memory/memory/store"
)

// Share links a fact to the view's owner at another level. It stays one fact,
// so an edit shows for all its owners. The view must be able to write both the
// fact and that level. If that owner has the same text already, the result is [ErrConflict].
func (v *View) Share(ctx context.Context, id string, level Level) (fact Fact, err error) {
	defer wrap(&err, "share")
	owner, err := v.writableOwner(level)
	if err != nil {
		return Fact{}, err
	}
	return v.withFact(ctx, id, (*View).writable, func(t *txn, r *store.Record) error {
		if slices.Contains(r.Links, owner) {
			return nil
		}
		r.Links = append(r.Links, owner)
		return v.putUnique(t, r)
	})
}

// Unshare removes a fact's link at one level. It never deletes the fact:
// removing the last link gives [ErrConflict].
func (v *View) Unshare(ctx context.Context, id string, level Level) (fact Fact, err error) {
	defer wrap(&err, "unshare")
	owner, err := v.writableOwner(level)
	if err != nil {
		return Fact{}, err
	}
	return v.withFact(ctx, id, (*View).visible, func(t *txn, r *store.Record) error {
		if len(r.Links) == 1 && r.Links[0] == owner {
			return fmt.Errorf("%w: level %s is the fact's only owner; forget it instead", ErrConflict, ownerOf(owner).Level)
		}
		return t.unlink(r, is(owner))
	})
}

func is(owner store.Owner) func(store.Owner) bool {
	return func(o store.Owner) bool { return o == owner }
}
