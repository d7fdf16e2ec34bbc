package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memory/memory"
	"github.com/memory/memory/server"
)

func ExampleNew() {
	m := got(memory.Open(context.Background(), ":memory:", nil))
	defer m.Close()
	handler := got(server.New(m, server.Options{Tokens: []server.Token{{Secret: "a-long-random-secret"}}}))

	mux := http.NewServeMux()
	mux.Handle("/memory/", http.StripPrefix("/memory", handler))
	site := httptest.NewServer(mux)
	defer site.Close()

	response, err := http.Get(site.URL + "/memory/health")
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	fmt.Print(string(got(io.ReadAll(response.Body))))
	// Output: {"status":"ok"}
}

func ExampleMCP() {
	ctx := context.Background()
	m := got(memory.Open(ctx, ":memory:", nil))
	defer m.Close()

	// A program would rather call Run with &mcp.StdioTransport{}.
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	got(server.MCP(m.In(memory.Scope{Agent: "reviewer"}).ReadOnly(), nil).Connect(ctx, serverEnd, nil))
	session := got(mcp.NewClient(&mcp.Implementation{Name: "host"}, nil).Connect(ctx, clientEnd, nil))
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		fmt.Println(got(tool, err).Name)
	}
	// Output:
	// getContext
	// getMemory
	// listMemories
	// searchMemory
}
