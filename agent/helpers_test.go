package agent_test

import (
	"testing"

	"github.com/memory/memory"
	"github.com/memory/memory/agent"
	"github.com/memory/memory/memorytest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A project is a throwaway memory with one project in it.
type project struct{ *memorytest.Memory }

func newProject(t testing.TB) project { return project{memorytest.New(t, nil)} }

func (p project) view(name string) *memory.View {
	return p.In(memory.Scope{Project: "shop", Agent: name})
}

func (p project) agent(name string) *agent.Agent {
	return agent.New(p.view(name), &agent.Options{Memory: p.Memory.Memory})
}

// texts lists the view's facts of every kind, newest first.
func texts(t testing.TB, v *memory.View, filter *memory.Filter) (all []string) {
	for f, err := range v.Facts(t.Context(), filter) {
		all = append(all, must(f, err).Text)
	}
	return all
}
