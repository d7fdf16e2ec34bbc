package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memory/memory"
	"github.com/memory/memory/internal/plaintext"
)

// A MessageType says which of a [Message]'s fields it uses.
type MessageType string

// The types of message, in the order in which a piece of work meets them.
const (
	ImplementationContext  MessageType = "implementation_context"
	ImplementationComplete MessageType = "implementation_complete"
	ReviewComplete         MessageType = "review_complete"
)

func (t MessageType) isKnown() bool {
	return t == ImplementationContext || t == ImplementationComplete || t == ReviewComplete
}

// A Message is what one agent hands to another, as JSON. [Agent.Compose] builds
// one, [ParseMessages] reads them, and [Agent.Save] stores those in an output.
type Message struct {
	From string      `json:"from"`
	To   string      `json:"to"`
	Type MessageType `json:"type"`
	Time time.Time   `json:"timestamp,omitzero"`

	// Of an ImplementationContext.
	MemoryLoaded bool  `json:"memory_loaded,omitempty"`
	Context      Brief `json:"context,omitzero"`

	// Of an ImplementationComplete.
	Changes       Changes `json:"changes,omitzero"`
	RequestReview bool    `json:"request_review,omitempty"`

	// Of a ReviewComplete.
	Validation    Validation `json:"validation,omitzero"`
	MemoryUpdates Updates    `json:"memory_updates,omitzero"`
	Flags         []Flag     `json:"flags,omitempty"`
}

// A Brief describes work to be done.
type Brief struct {
	Task     string `json:"task"`
	Location struct {
		File   string `json:"file,omitempty"`
		Line   int    `json:"line,omitempty"`
		Method string `json:"method,omitempty"`
	} `json:"location,omitzero"`
	Requirements json.RawMessage `json:"requirements,omitempty"`
	Existing     struct {
		SimilarFunctions []string `json:"similar_functions,omitempty"`
		CurrentPatterns  []string `json:"current_patterns,omitempty"`
		TestLocation     string   `json:"test_location,omitempty"`
	} `json:"existing_context,omitzero"`
	Warnings []string                   `json:"warnings,omitempty"`
	Insights map[string]json.RawMessage `json:"memory_insights,omitempty"`
}

// Changes describes work that was done.
type Changes struct {
	Created  []Change        `json:"created,omitempty"`
	Modified []Change        `json:"modified,omitempty"`
	Metrics  json.RawMessage `json:"metrics,omitempty"`
}

// A Change is what happened to one file.
type Change struct {
	File       string   `json:"file"`
	LinesAdded int      `json:"lines_added,omitempty"`
	Methods    []string `json:"methods,omitempty"`
	TestCases  int      `json:"test_cases,omitempty"`
}

// A Validation is a review's verdict.
type Validation struct {
	Status      string          `json:"status"`
	Compliance  json.RawMessage `json:"compliance,omitempty"`
	Issues      []string        `json:"issues,omitempty"`
	Suggestions []string        `json:"suggestions,omitempty"`
}

// Updates is what a review found worth remembering.
type Updates struct {
	Patterns  []string `json:"new_patterns,omitempty"`
	Files     []string `json:"new_files,omitempty"`
	Knowledge string   `json:"new_knowledge,omitempty"` // a fact to a line
}

// Compose returns m from this agent and dated now. To an [ImplementationContext]
// it adds what the agent remembers: as warnings, its own and the recipient's open
// flags and the warnings and failures that bear on the task; as insights, the
// decisions, conventions and other facts that do; and its commonest patterns.
// Nothing that m already holds is replaced.
func (a *Agent) Compose(ctx context.Context, m Message) (Message, error) {
	if !m.Type.isKnown() {
		return Message{}, invalid("unknown message type %q", m.Type)
	}
	m.From, m.Time = a.name, a.view.Now()
	if m.Type != ImplementationContext {
		return m, nil
	}
	if strings.TrimSpace(m.Context.Task) == "" {
		return Message{}, invalid("the message's context has no task")
	}
	recalled, err := a.recallFor(ctx, m)
	if err != nil {
		return Message{}, err
	}
	brief := &m.Context
	brief.Warnings = plaintext.Distinct(brief.Warnings, recalled["warnings"])
	brief.Existing.CurrentPatterns = plaintext.Distinct(brief.Existing.CurrentPatterns, recalled["patterns"])
	insights := map[string]json.RawMessage{}
	for _, name := range []string{"decisions", "conventions", "related"} {
		if len(recalled[name]) > 0 {
			insights[name], _ = json.Marshal(recalled[name]) // strings cannot fail
		}
	}
	maps.Copy(insights, brief.Insights)
	brief.Insights, m.MemoryLoaded = insights, true
	return m, nil
}

// recallFor returns texts by the part of a brief that they belong in.
func (a *Agent) recallFor(ctx context.Context, m Message) (map[string][]string, error) {
	parts := map[string][]string{}
	add := func(part, text string) { parts[part] = append(parts[part], plaintext.Start(text, longExcerpt)) }
	flags, err := a.openFlags(ctx, func(f Flag) bool { return f.isFor(a.name) || a.maySee(f) && f.isFor(m.To) })
	if err != nil {
		return nil, err
	}
	for _, f := range flags {
		add("warnings", f.text())
	}
	patterns, err := a.commonestPatterns(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range patterns {
		add("patterns", strings.TrimPrefix(p.Text, patternLead))
	}
	query := strings.Join([]string{m.Context.Task, m.Context.Location.File, m.Context.Location.Method}, " ")
	found, err := a.view.Recall(ctx, plaintext.Start(query, maxQuery), &memory.RecallOptions{Limit: 15})
	for _, hit := range found.Hits {
		switch {
		case hit.Category == CategoryWarning:
			add("warnings", hit.Text)
		case hit.Kind == memory.KindStep && actionOf(hit.Fact).failed():
			add("warnings", "Failed on "+hit.Time.Format(time.DateOnly)+": "+hit.Text)
		case hit.Category == memory.CategoryPattern:
			add("patterns", strings.TrimPrefix(hit.Text, patternLead))
		case hit.Category == CategoryDecision || hit.Category == memory.CategoryArchitecture:
			add("decisions", hit.Text)
		case hit.Category == memory.CategoryConvention:
			add("conventions", hit.Text)
		default:
			add("related", hit.Text)
		}
	}
	return parts, err
}

// action describes the message for a history.
func (m Message) action() Action {
	act := Action{Time: m.Time}
	switch m.Type {
	case ImplementationContext:
		act.Action, act.Files = "Task for "+cmp.Or(m.To, "an agent")+": "+m.Context.Task, []string{m.Context.Location.File}
	case ImplementationComplete:
		act.Action, act.Success = "Completed an implementation", new(true)
		var methods []string
		for _, change := range slices.Concat(m.Changes.Created, m.Changes.Modified) {
			act.Files, methods = append(act.Files, change.File), append(methods, change.Methods...)
		}
		if len(methods) > 0 {
			act.Action += " of " + strings.Join(methods, ", ")
		}
	case ReviewComplete:
		act.Action = strings.Join(slices.Concat([]string{"Review: " + cmp.Or(m.Validation.Status, "no verdict")}, m.Validation.Issues), "\nIssue: ")
		act.Files, act.Success = m.MemoryUpdates.Files, m.Validation.passed()
	}
	return act
}

// passed returns nil for a status that it does not know.
func (v Validation) passed() *bool {
	status := strings.ToLower(v.Status)
	starts := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(status, word) })
	}
	switch {
	case starts("approve", "pass", "accept", "success", "ok"):
		return new(true)
	case starts("reject", "fail", "needs", "changes", "request", "block"):
		return new(false)
	}
	return nil
}
