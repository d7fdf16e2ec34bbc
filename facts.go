package memory

import (
	"time"
)

// A Fact is one remembered piece of text. Its times are in UTC.
type Fact struct {
	ID         string            `json:"id"`
	Text       string            `json:"text"`            // exactly as given
	Title      string            `json:"title,omitempty"` // searched together with the text
	Kind       Kind              `json:"kind"`
	Category   string            `json:"category"`
	Tags       []string          `json:"tags"`
	Attributes map[string]string `json:"attributes"`
	Owners     []Owner           `json:"owners"` // those that the view sees, narrowest first

	Author     string    `json:"author"`
	Agent      string    `json:"agent,omitempty"` // the agent that wrote it
	Time       time.Time `json:"time"`            // when it was said
	Source     string    `json:"source"`
	SourceID   string    `json:"source_id"`
	Importance float64   `json:"importance,omitempty"`
	Confidence float64   `json:"confidence,omitempty"`

	Thread    string `json:"thread"`
	Position  int    `json:"position,omitempty"`   // in the thread, from 1
	FirstLine int    `json:"first_line,omitempty"` // of a chunk in its document, from 1
	LastLine  int    `json:"last_line,omitempty"`

	DrawnFrom  []string  `json:"drawn_from,omitempty"` // ids of the facts that support it
	Replaces   string    `json:"replaces,omitempty"`
	ReplacedBy string    `json:"replaced_by,omitempty"`
	Replaced   time.Time `json:"replaced_at,omitzero"` // zero while it is current
	Restored   time.Time `json:"restored_at,omitzero"`
	Expires    time.Time `json:"expires_at,omitzero"`

	Pinned       bool      `json:"pinned"`
	Relevance    float64   `json:"relevance"` // from 0 to 1, at the time of the call
	Tier         Tier      `json:"tier"`
	Created      time.Time `json:"created_at"`
	Updated      time.Time `json:"updated_at"`
	LastAccessed time.Time `json:"last_accessed"` // its creation, until it is used
	AccessCount  int       `json:"access_count"`

	// Relevance decays from Base, which was set at BaseSince: see [Policy.Relevance].
	Base      float64   `json:"base"`
	BaseSince time.Time `json:"base_since"`
}

// A Kind says what sort of text a fact holds.
type Kind string

// The kinds of fact.
const (
	KindFact    Kind = "fact"    // a statement that stands alone
	KindMessage Kind = "message" // something said, kept whole
	KindStep    Kind = "step"    // one step of a run
	KindChunk   Kind = "chunk"   // a part of a document
)

func (k Kind) check() error {
	switch k {
	case KindFact, KindMessage, KindStep, KindChunk:
		return nil
	}
	return invalid("unknown kind %q; use fact, message, step or chunk", k)
}

// Common categories. Any other text will do as well.
const (
	CategoryArchitecture = "architecture"
	CategoryPattern      = "pattern"
	CategoryConvention   = "convention"
	CategoryContext      = "context"
	CategoryTemporary    = "temporary" // expires after [Policy.TemporaryTTL] unless given a TTL
)
