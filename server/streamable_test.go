package server_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memory/memory"
	"github.com/memory/memory/server"
)

type bearer string

func (token bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCPOverHTTPActsInTheCallersScope(t *testing.T) {
	c := newClient(t, nil, server.Options{Scope: memory.Scope{Agent: "usual"}, Tokens: []server.Token{{Secret: "red", Scope: memory.Scope{Agent: "red"}}}})
	site := httptest.NewServer(c.handler)
	defer site.Close()
	for agent, via := range map[string]struct{ token, query string }{"usual": {mainToken, ""}, "blue": {mainToken, "?agentId=blue"}, "red": {"red", ""}} {
		transport := &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp" + via.query, HTTPClient: &http.Client{Transport: bearer(via.token)}}
		session := got(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil))
		got(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "saveMemory", Arguments: json.RawMessage(`{"content":"From ` + agent + `","level":"agent"}`)}))
		got(0, session.Close())
		c.ok("GET /api/memory/user?agentId="+agent, "").has(t, "#", "1", "0.content", `"From `+agent+`"`)
	}
}
