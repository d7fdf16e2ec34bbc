package memory_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/memorytest"
)

// A scriptedModel gives its replies in turn, and fails when it has none left.
type scriptedModel struct {
	replies []string
	prompts []memory.Prompt
	during  func() // runs before each reply
}

func (m *scriptedModel) Complete(_ context.Context, p memory.Prompt) (memory.Completion, error) {
	if m.prompts = append(m.prompts, p); !json.Valid(p.Schema) {
		panic("the schema is not JSON: " + string(p.Schema))
	}
	if m.during != nil {
		m.during()
	}
	if len(m.replies) == 0 {
		return memory.Completion{}, errors.New("out of credit")
	}
	reply := m.replies[0]
	m.replies = m.replies[1:]
	return memory.Completion{Text: reply, Model: "scripted"}, nil
}

func openScripted(t testing.TB, replies ...string) (*memorytest.Memory, *scriptedModel) {
	model := &scriptedModel{replies: replies}
	return open(t, &memory.Options{LanguageModel: model}), model
}

// extracted is the reply that draws these facts from the first entry.
func extracted(facts ...string) string {
	reply := []byte(`{"facts":[`)
	for i, text := range facts {
		if i > 0 {
			reply = append(reply, ',')
		}
		reply = append(append(append(reply, `{"entry":1,"text":`...), must(json.Marshal(text))...), '}')
	}
	return string(reply) + "]}"
}

func extract(t testing.TB, v *memory.View, text string) memory.Saved {
	return must(v.Remember(t.Context(), text, &memory.RememberOptions{Extract: true}))
}

func factsOf(t testing.TB, v *memory.View) []string {
	return listed(t, v, &memory.Filter{Kinds: []memory.Kind{memory.KindFact}})
}
