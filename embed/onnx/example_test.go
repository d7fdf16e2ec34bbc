package onnx_test

import (
	"context"
	"fmt"
	"log"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
	"github.com/memory/memory/embed/onnx"
)

func ExampleNew() {
	e := onnx.New(&embed.Options{Model: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"})
	m, err := memory.Open(context.Background(), ":memory:", &memory.Options{Embedder: e})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close()
	fmt.Println(e.Model().Name) // nothing has been downloaded yet
	// Output: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
}
