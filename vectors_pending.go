package memory

import (
	"cmp"
	"context"
	"slices"

	"github.com/memory/memory/embed"
	"github.com/memory/memory/store"
)

// Reembed makes the embedder's model the store's, gives a vector of that model
// to every fact that lacks one, and returns how many it gave. It commits as it
// goes and tells progress, if not nil, the count so far; after an interruption,
// the next call does the rest. Meanwhile, the rest are found by keywords.
func (m *Memory) Reembed(ctx context.Context, progress func(done int)) (done int, err error) {
	defer wrap(&err, "reembed")
	if m.keywordsOnly() {
		return 0, invalid("there is no model to embed with")
	}
	if err := m.switchModel(ctx); err != nil {
		return 0, err
	}
	done, warning, err := m.embedAllPending(ctx, progress)
	if err := cmp.Or(err, warning); err != nil || done < pageSize {
		return done, err
	}
	owners, err := m.allOwners(ctx)
	m.buildIndexes(ctx, owners...)
	return done, err
}

// switchModel tries the embedder first, so that a store is never moved to a model that does not work.
func (m *Memory) switchModel(ctx context.Context) error {
	_, err := m.write(ctx, func(t *txn) error {
		if m.checkModel(t.settings) == nil {
			return nil
		}
		e, err := m.embed(ctx, &settings{}, embed.Passage, []string{"a trial of the model"})
		if err := cmp.Or(err, e.warning); err != nil {
			return err
		}
		return t.editSettings(func(s *settings) { s.Model, s.Dimensions = m.opts.Embedder.Model().Name, len(e.vectors[0][0]) })
	})
	return err
}

func (m *Memory) embedAllPending(ctx context.Context, progress func(int)) (done int, warning, err error) {
	// Pages grow from a few facts, so that a call with a short deadline still gets something done.
	for limit := 4; ; limit = min(2*limit, 64) {
		n, warning, err := m.embedPending(ctx, limit, MaxText)
		if n == 0 {
			return done, warning, err
		}
		if done += n; progress != nil {
			progress(done)
		}
	}
}

// catchUp follows a write that reached the model, and embeds a few facts that earlier writes could not.
func (m *Memory) catchUp(ctx context.Context, z *vectorizer) {
	if z.warning == nil && len(z.known) > 0 {
		_, _, _ = m.embedPending(ctx, 8, 4<<10) // the write itself has succeeded
	}
}

// embedPending embeds up to limit facts, passing over texts of more than maxBytes.
func (m *Memory) embedPending(ctx context.Context, limit, maxBytes int) (done int, warning, err error) {
	if m.keywordsOnly() {
		return 0, nil, nil
	}
	var z vectorizer
	_, err = m.write(ctx, func(t *txn) error {
		done = 0
		pending, err := t.load(store.Lookup{NotModel: m.opts.Embedder.Model().Name, Limit: limit})
		if err != nil {
			return err
		}
		pending = slices.DeleteFunc(pending, func(r *store.Record) bool { return len(r.Text) > maxBytes })
		if err := z.fill(t, pending...); err != nil || z.warning != nil {
			return err
		}
		for _, r := range pending {
			t.put(r)
		}
		done = len(pending)
		return nil
	})
	if err != nil {
		return 0, nil, err
	}
	return done, z.warning, nil
}
