// Prd answers a question with the chunks of a requirements document, and never
// uses the network. Fetch the model once beforehand, with "memory model pull".
//
//	go run ./examples/prd examples/prd/toolshed.md "is there a fine for bringing it back too late?"
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/memory/memory"
	"github.com/memory/memory/embed"
)

func main() {
	log.SetFlags(0)
	db := flag.String("db", ":memory:", "a file to keep the memory in, so that later runs embed only what changed")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: prd [-db FILE] DOCUMENT QUESTION")
	}
	if err := answer(context.Background(), os.Stdout, *db, flag.Arg(0), flag.Arg(1)); err != nil {
		log.Fatal(err)
	}
}

func answer(ctx context.Context, out io.Writer, db, path, question string) error {
	document, err := os.Open(path)
	if err != nil {
		return err
	}
	defer document.Close()

	m, err := memory.Open(ctx, db, &memory.Options{Embedder: embed.New(&embed.Options{Offline: true})})
	if err != nil {
		return err
	}
	defer m.Close()

	v := m.In(memory.Scope{Project: "prd"})
	name := filepath.Base(path)
	if _, err := v.Ingest(ctx, name, document, nil); err != nil {
		return err
	}
	found, err := v.Context(ctx, question, &memory.ContextOptions{DocumentsOnly: true, Document: name, MaxTokens: 150})
	if err != nil {
		return err
	}
	if found.Warning != nil {
		log.Println(found.Warning)
	}
	if len(found.Entries) == 0 {
		fmt.Fprintln(out, "Nothing in the document seems related.")
	}
	for _, chunk := range found.Entries {
		fmt.Fprintf(out, "[%s]\n%s\n\n", chunk.Label, chunk.Text)
	}
	return nil
}
