// Package handoff has the JSON messages by which agents pass work to each other:
// a brief, a report and a review. [Parse] finds them in what a model wrote. In
// package agent, Compose fills a brief from memory, and Save learns from all three.
package handoff

import (
	"encoding/json"
	"time"
)

// A Type says which of a [Message]'s fields it uses.
type Type string

// The types of message, in the order in which a piece of work meets them.
const (
	ImplementationContext  Type = "implementation_context"
	ImplementationComplete Type = "implementation_complete"
	ReviewComplete         Type = "review_complete"
)

var types = []Type{ImplementationContext, ImplementationComplete, ReviewComplete}

// A Message is what one agent hands to another.
type Message struct {
	From string    `json:"from"`
	To   string    `json:"to"`
	Type Type      `json:"type"`
	Time time.Time `json:"timestamp,omitzero"`

	// Of an ImplementationContext.
	MemoryLoaded bool  `json:"memory_loaded,omitempty"`
	Context      Brief `json:"context,omitzero"`

	// Of an ImplementationComplete.
	Changes       Changes `json:"changes,omitzero"`
	RequestReview bool    `json:"request_review,omitempty"`

	// Of a ReviewComplete.
	Validation    Validation `json:"validation,omitzero"`
	MemoryUpdates Lessons    `json:"memory_updates,omitzero"`
	Flags         []Flag     `json:"flags,omitempty"`
}

// A Brief describes work to be done.
type Brief struct {
	Task         string                     `json:"task"`
	Location     Location                   `json:"location,omitzero"`
	Requirements json.RawMessage            `json:"requirements,omitempty"`
	Existing     Existing                   `json:"existing_context,omitzero"`
	Warnings     []string                   `json:"warnings,omitempty"`
	Insights     map[string]json.RawMessage `json:"memory_insights,omitempty"`
}

// A Location is where the work is to be done.
type Location struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Method string `json:"method,omitempty"`
}

// Existing is what the code has already.
type Existing struct {
	SimilarFunctions []string `json:"similar_functions,omitempty"`
	CurrentPatterns  []string `json:"current_patterns,omitempty"`
	TestLocation     string   `json:"test_location,omitempty"`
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

// Lessons are what a review found worth remembering.
type Lessons struct {
	Patterns  []string `json:"new_patterns,omitempty"`
	Files     []string `json:"new_files,omitempty"`
	Knowledge string   `json:"new_knowledge,omitempty"` // a fact to a line
}

// A Flag asks for another agent's attention.
type Flag struct {
	Target   string `json:"target"`
	Priority string `json:"priority"` // low, medium, high or critical
	Message  string `json:"message"`
	Context  string `json:"context,omitempty"`
}
