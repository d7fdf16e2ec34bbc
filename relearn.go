package memory

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/memory/memory/store"
)

// Relearn is [View.Update] for a message that was given to [View.Learn]. With
// Edit.Text, facts are drawn again: those that still hold keep their ids, and
// the rest go unless another message supports them. If extraction fails, the
// text changes all the same and none of the old text's facts is kept on its account.
//
// The other changes, except to the title, also apply to the facts that are
// drawn from this message alone. Everything commits together.
func (v *View) Relearn(ctx context.Context, id string, edit Edit) (l Learned, err error) {
	defer wrap(&err, "relearn")
	if orZero(edit.TTL) < 0 {
		return Learned{}, invalid("the TTL is negative")
	}
	found, err := v.extractEdited(ctx, id, edit)
	if err != nil {
		return Learned{}, err
	}
	var z vectorizer
	var message *store.Record
	var writes []plannedWrite
	at, err := v.m.write(ctx, func(t *txn) (err error) {
		if message, err = v.writable(t, id); err != nil {
			return err
		}
		if err := v.editSource(t, &z, message, edit, found); err != nil {
			return err
		}
		writes, err = v.draw(t, &z, message, found.texts)
		return err
	})
	if err != nil {
		return Learned{}, err
	}
	l = Learned{
		Message: Saved{Fact: at.fact(*message, v.maySee), Warning: z.warning}, Facts: v.outcomes(at, &z, writes),
		Method: found.method, Warning: cmp.Or(found.failure, found.partial),
	}
	if edit.Text == nil {
		l.Facts, l.Warning = v.alreadyDrawn(ctx, id)
	}
	return l, nil
}

// extractEdited extracts from the message as it will be, if the edit is valid and has a text.
func (v *View) extractEdited(ctx context.Context, id string, edit Edit) (extraction, error) {
	if edit.Text == nil {
		return extraction{}, v.err
	}
	edited, err := v.withFact(ctx, id, (*View).writable, func(t *txn, r *store.Record) error {
		edit.apply(t.moment, r) // r is not put
		return checkRecord(r)
	})
	if err != nil {
		return extraction{}, err
	}
	return v.m.extract(ctx, []Fact{edited})[0], nil
}

// editSource applies an edit to a message, and to what was drawn from it before.
func (v *View) editSource(t *txn, z *vectorizer, message *store.Record, edit Edit, found extraction) error {
	before := *message
	edit.apply(t.moment, message)
	if err := checkRecord(message); err != nil {
		return err
	}
	reworded := rekey(message, &before)
	if passage(message) != passage(&before) {
		if err := z.fill(t, message); err != nil {
			return err
		}
	}
	redrawn := edit.Text != nil && (found.failure == nil || errors.Is(found.failure, errNothingDrawn))
	holds := map[string]bool{}
	for _, text := range found.texts {
		holds[textKey(&store.Record{Kind: string(KindFact), Text: text})] = true
	}
	for _, owner := range message.Links {
		drawn, err := t.drawnFrom(message, owner)
		if err != nil {
			return err
		}
		var stale []*store.Record
		for _, r := range drawn {
			if (reworded || redrawn) && !holds[textKey(r)] {
				stale = append(stale, r)
			} else if len(r.DrawnFrom) == 1 && slices.ContainsFunc(r.Links, v.mayWrite) {
				edit.labels().apply(t.moment, r)
				t.put(r)
			}
		}
		if err := t.withdrawFrom(stale, message, owner, true); err != nil {
			return err
		}
	}
	return v.putUnique(t, message)
}

// labels returns the part of e that passes from a message to its facts.
func (e Edit) labels() *Edit {
	e.Text, e.Title, e.Attributes = nil, nil, shortAttributes(e.Attributes)
	return &e
}
