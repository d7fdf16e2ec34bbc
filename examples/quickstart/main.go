// Quickstart stores a few facts and finds one again by meaning. The first run
// downloads the embedding model (90 MB); later runs are offline.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/memory/memory"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	m, err := memory.Open(ctx, ":memory:", nil) // or a path, such as "memory.db"
	if err != nil {
		return err
	}
	defer m.Close()

	shop := m.In(memory.Scope{Project: "shop"})
	for _, text := range []string{
		"API tokens expire after 1 hour",
		"Invoices round half to even",
		"Staging is rebuilt every Monday",
	} {
		if _, err := shop.Remember(ctx, text, nil); err != nil {
			return err
		}
	}

	for _, question := range []string{"how long is a login valid?", "what do tortoises eat?"} {
		found, err := shop.Recall(ctx, question, &memory.RecallOptions{Limit: 1})
		if err != nil {
			return err
		}
		if found.Warning != nil {
			log.Println(found.Warning)
		}
		answer := "nothing relevant"
		if len(found.Hits) > 0 {
			answer = found.Hits[0].Text
		}
		fmt.Printf("%s\n  %s\n", question, answer)
	}
	return nil
}
