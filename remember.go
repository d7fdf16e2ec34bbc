package memory

import (
	"context"
	"time"

	"github.com/memory/memory/store"
)

// RememberOptions describes a new fact. Nil and the zero value both mean the defaults.
type RememberOptions struct {
	Level      Level // empty means the view's home
	Kind       Kind  // empty means KindFact, or KindMessage with Extract
	Title      string
	Category   string
	Tags       []string
	Attributes map[string]string
	Author     string    // empty means the scope's user, or else its agent
	Time       time.Time // when it was said; zero means now
	Source     string
	SourceID   string
	Importance float64       // from 0 to 1, for the caller's own use
	Confidence float64       // likewise
	Pinned     bool          // it never fades
	TTL        time.Duration // it expires after this long; 0 means never

	// Thread appends the fact to the owner's thread of this name. Members may
	// repeat each other, but the same text with the same SourceID is stored once.
	Thread string

	// Replaces is the id of a fact that becomes this one's history. The new fact
	// takes over its owners, and its labels and pin unless others are given.
	Replaces string

	// DrawnFrom holds ids of the same owner's facts that support this one. It is
	// forgotten when the last of them is forgotten or has its text changed.
	DrawnFrom []string

	// Extract also draws short facts from the text, once that is stored: with
	// [Options.LanguageModel], or else by picking the sentences that state
	// something. They take its author, time, labels, pin and lifetime. A text
	// that is sent again is read again only if it has no facts.
	Extract bool

	// EmbedLater commits without waiting for the model. Later writes,
	// [Memory.Reembed] and [Memory.Compact] add the vector.
	EmbedLater bool
}

// A Draft is one fact for [View.RememberAll].
type Draft struct {
	Text string
	RememberOptions
}

// Saved is the outcome of a write.
type Saved struct {
	Fact

	// Duplicate says that the owner had this fact already.
	Duplicate bool `json:"duplicate"`

	// Near holds up to three close facts, which this one may repeat or contradict.
	// Closeness never merges or drops anything.
	Near []Hit `json:"near,omitempty"`

	// With Extract, Extracted holds the facts that are drawn from this one. Method
	// is "rules" or the language model's name, if this call read the text; with
	// no facts, that says that there were none to find, as in a greeting.
	Extracted []Saved `json:"extracted,omitempty"`
	Method    string  `json:"method,omitempty"`

	// Warning says why the fact has no vector yet, and is found by keywords only:
	// it then wraps [embed.ErrUnavailable] or [ErrModelMismatch]. It also says why
	// extraction failed or stopped early.
	Warning error `json:"-"`
}

// Remember stores text durably, up to [MaxText] bytes of it.
//
// Text that differs from one of the owner's current facts only in Unicode form,
// case or white space is that fact. Storing it again is a use: the options given
// are applied to it, tags and attributes are added, and its lifetime starts anew.
func (v *View) Remember(ctx context.Context, text string, opts *RememberOptions) (saved Saved, err error) {
	defer wrap(&err, "remember")
	all, records, err := v.remember(ctx, []Draft{{text, orZero(opts)}})
	if err != nil {
		return Saved{}, err
	}
	if saved = all[0]; !saved.Duplicate {
		saved.Near = v.near(ctx, records[0])
	}
	return saved, nil
}

// RememberAll stores all the drafts or none, as [View.Remember] would in turn,
// but without looking for near facts. It takes up to 10,000 drafts and 64 MiB of text.
func (v *View) RememberAll(ctx context.Context, drafts []Draft) (saved []Saved, err error) {
	defer wrap(&err, "remember")
	saved, _, err = v.remember(ctx, drafts)
	return saved, err
}

func (v *View) remember(ctx context.Context, drafts []Draft) ([]Saved, []*store.Record, error) {
	writes, err := v.planWrites(drafts)
	if err != nil {
		return nil, nil, err
	}
	var z vectorizer
	at, err := v.m.write(ctx, func(t *txn) error { return v.applyWrites(t, &z, writes) })
	if err != nil {
		return nil, nil, err
	}
	v.m.catchUp(ctx, &z)
	records := make([]*store.Record, len(writes))
	for i, w := range writes {
		records[i] = w.result
	}
	saved := v.outcomes(at, &z, writes)
	v.extractFrom(ctx, drafts, saved)
	return saved, records, nil
}

// outcomes describes writes that have committed.
func (v *View) outcomes(at *moment, z *vectorizer, writes []plannedWrite) []Saved {
	saved := make([]Saved, len(writes))
	for i, w := range writes {
		saved[i] = Saved{Fact: at.fact(*w.result, v.maySee), Duplicate: w.duplicate}
		if w.result.Model == "" {
			saved[i].Warning = z.warning
		}
	}
	return saved
}
