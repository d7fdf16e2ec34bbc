package embed_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
)

// A memory uses the default model unless it is given another.
func ExampleNew() {
	e := embed.New(&embed.Options{Model: "intfloat/e5-small-v2"})
	m, err := memory.Open(context.Background(), ":memory:", &memory.Options{Embedder: e})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	fmt.Println(e.Model().Name) // nothing has been downloaded yet
	// Output: intfloat/e5-small-v2
}

func ExampleEncoder_Embed() {
	e := embed.New(nil)
	vectors, err := e.Embed(context.Background(), embed.Passage, []string{"API tokens expire after 1 hour"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(vectors[0]), "window of", len(vectors[0][0]), "dimensions")
}

func ExampleNewReranker() {
	texts := []string{"Invoices round half to even.", "A login stays valid for 30 minutes."}
	scores, err := embed.NewReranker(nil).Rerank(context.Background(), "how long is a login valid?", texts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(texts[slices.Index(scores, slices.Max(scores))])
}
