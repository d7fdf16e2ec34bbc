package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/memory/memory/store"
)

// Learned is a message as stored, and what was drawn from it.
type Learned struct {
	Message Saved   `json:"message"`
	Facts   []Saved `json:"facts"`

	// Method is "rules" or the language model's name. It is empty if the
	// model failed, or if the facts are from an earlier call.
	Method string `json:"method"`

	// Warning says why there are no facts, or fewer than there might be. The
	// message is stored and searchable all the same.
	Warning error `json:"-"`
}

// Learn stores messages whole, as [View.RememberAll] does but of kind
// [KindMessage] by default, and then draws short facts from them: with
// [Options.LanguageModel], or else by picking the sentences that state something.
//
// A fact takes its message's author, time, labels, pin and lifetime. It is
// forgotten with the last message that supports it. Sending a message again
// repeats the extraction only if the message has no facts.
//
// An error means that nothing was stored. What goes wrong later is a warning.
func (v *View) Learn(ctx context.Context, messages ...Draft) (_ []Learned, err error) {
	defer wrap(&err, "learn")
	messages = slices.Clone(messages)
	for i := range messages {
		messages[i].Kind = cmp.Or(messages[i].Kind, KindMessage)
	}
	saved, _, err := v.remember(ctx, messages)
	if err != nil {
		return nil, err
	}
	learned := make([]Learned, len(saved))
	var fresh []*Learned
	var sources []Fact
	for i, message := range saved {
		l := &learned[i]
		if l.Message = message; message.Duplicate {
			l.Facts, l.Warning = v.alreadyDrawn(ctx, message.ID)
		}
		if len(l.Facts) == 0 && l.Warning == nil {
			fresh, sources = append(fresh, l), append(sources, message.Fact)
		}
	}
	for i, found := range v.m.extract(ctx, sources) {
		v.keepDrawn(ctx, fresh[i], found)
	}
	return learned, nil
}

func (v *View) alreadyDrawn(ctx context.Context, id string) (facts []Saved, err error) {
	for f, err := range v.Facts(ctx, &Filter{DrawnFrom: id}) {
		if err != nil {
			return nil, err
		}
		facts = append(facts, Saved{Fact: f, Duplicate: true})
	}
	slices.Reverse(facts)
	return facts, nil
}

// keepDrawn stores what was found in l's message, unless the message has changed meanwhile.
func (v *View) keepDrawn(ctx context.Context, l *Learned, found extraction) {
	if l.Method, l.Warning = found.method, cmp.Or(found.failure, found.partial); len(found.texts) == 0 {
		return
	}
	var z vectorizer
	var writes []plannedWrite
	at, err := v.m.write(ctx, func(t *txn) error {
		source, err := v.writable(t, l.Message.ID)
		if err != nil {
			return err
		}
		if source.Text != l.Message.Text {
			return errors.New("the message was changed meanwhile")
		}
		writes, err = v.draw(t, &z, source, found.texts)
		return err
	})
	if err != nil {
		l.Warning = fmt.Errorf("extraction gave nothing that could be stored: %w", err)
		return
	}
	l.Facts = v.outcomes(at, &z, writes)
}

// draw writes facts that source supports, for the narrowest of its owners that the view may write.
func (v *View) draw(t *txn, z *vectorizer, source *store.Record, texts []string) ([]plannedWrite, error) {
	owner := v.owners[slices.IndexFunc(v.owners, func(o store.Owner) bool { return v.mayWrite(o) && slices.Contains(source.Links, o) })]
	drafts := make([]Draft, len(texts))
	for i, text := range texts {
		drafts[i] = Draft{text, inherited(t, source, owner)}
	}
	writes, err := v.planWrites(drafts)
	if err != nil {
		return nil, err
	}
	for i := range writes {
		w := &writes[i]
		w.record.Agent = source.Agent
		known, err := t.holder(owner, w.record.Key)
		if err != nil {
			return nil, err
		}
		if known != nil { // one more source takes nothing away from a fact
			w.RememberOptions = RememberOptions{DrawnFrom: w.DrawnFrom, Tags: w.Tags, Pinned: w.Pinned}
			if !known.Expires.IsZero() && !source.Expires.IsZero() {
				w.TTL = later(known.Expires, source.Expires).Sub(t.now)
			}
		}
	}
	return writes, v.applyWrites(t, z, writes)
}

// inherited returns the options of a fact that is drawn from source.
func inherited(t *txn, source *store.Record, owner store.Owner) RememberOptions {
	o := RememberOptions{
		Level: ownerOf(owner).Level, DrawnFrom: []string{source.ID},
		Category: source.Category, Tags: source.Tags, Attributes: shortAttributes(source.Attributes),
		Author: source.Author, Time: source.Time, Source: source.Source, SourceID: source.SourceID,
		Importance: source.Importance, Confidence: source.Confidence, Pinned: source.Pinned,
	}
	if !source.Expires.IsZero() {
		o.TTL = source.Expires.Sub(t.now)
	}
	return o
}

// shortAttributes returns those that are small enough to be copied to every fact.
func shortAttributes(attributes map[string]string) map[string]string {
	short := maps.Clone(attributes)
	maps.DeleteFunc(short, func(_, value string) bool { return len(value) > maxName })
	return short
}
