package server

import (
	"math"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/memory/memory"
)

// These values are numbers in a range, or one of a few words.

type share float64

func (s share) valid() bool { return s >= 0 && s <= 1 }

func (share) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "number", Minimum: new(0.0), Maximum: new(1.0), Description: "a number from 0 to 1"}
}

type limit int

func (l limit) valid() bool { return l >= 1 && l <= maxLimit }

func (limit) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(maxLimit)), Description: "a whole number from 1 to 100"}
}

type ordinal int32

func (o ordinal) valid() bool { return o >= 1 }

func (ordinal) schema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Minimum: new(1.0), Maximum: new(float64(math.MaxInt32)), Description: "a whole number from 1"}
}

func wordSchema(words ...string) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "string", Description: "one of " + strings.Join(words, ", ")}
	for _, word := range words {
		s.Enum = append(s.Enum, word)
	}
	return s
}

func isWord[Word interface {
	~string
	value
}](w Word) bool {
	return slices.Contains(w.schema().Enum, any(string(w)))
}

type level memory.Level

func (l level) valid() bool              { return isWord(l) }
func (level) schema() *jsonschema.Schema { return wordSchema("user", "agent", "team", "project") }

type tier memory.Tier

func (t tier) valid() bool              { return isWord(t) }
func (tier) schema() *jsonschema.Schema { return wordSchema("hot", "warm", "cold") }

type kind memory.Kind

func (k kind) valid() bool              { return isWord(k) }
func (kind) schema() *jsonschema.Schema { return wordSchema("fact", "message", "step", "chunk") }

type rowType string

const (
	semantic   rowType = "semantic"
	procedural rowType = "procedural"
)

func (t rowType) valid() bool              { return isWord(t) }
func (rowType) schema() *jsonschema.Schema { return wordSchema(string(semantic), string(procedural)) }
