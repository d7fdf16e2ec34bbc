package postgres_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/memory/memory"
	"github.com/memory/memory/store/postgres"
)

func ExampleOpen() {
	ctx := context.Background()
	db, err := postgres.Open(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	m, err := memory.Open(ctx, "", &memory.Options{Store: db})
	if err != nil {
		log.Fatal(err)
	}
	defer m.Close() // closes db too

	saved, err := m.In(memory.Scope{User: "ana"}).Remember(ctx, "Ana prefers invoices in euros.", nil)
	fmt.Println(saved.ID, err)
}
