package llm_test

import (
	"context"
	"log"
	"os"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
	"github.com/memory/memory/llm"
)

// One client can draw facts with a small model, answer with a larger one, and embed.
func ExampleNew() {
	client, err := llm.New(llm.Options{
		Provider: llm.OpenAI,
		Key:      os.Getenv("OPENAI_API_KEY"),
		Model:    "gpt-4o-mini",
		Models:   map[memory.Job]string{memory.JobAnswer: "gpt-4o"},
	})
	if err != nil {
		log.Fatal(err)
	}
	m, err := memory.Open(context.Background(), "memory.db", &memory.Options{
		LanguageModel: client,
		Embedder:      client.Embedder(llm.EmbedderOptions{Model: embed.Model{Name: "text-embedding-3-small"}}),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
}
