package server

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/memory/memory"
)

type viewKey struct{}

// streamableMCP keeps no sessions, so each request acts in the scope of its own token and query.
func (s *server) streamableMCP() http.Handler {
	streamable := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		return MCP(r.Context().Value(viewKey{}).(*memory.View), s.opts.Agent)
	}, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBody, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, // checkSite does this, and knows Options.Hosts
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, err := s.mcpView(r)
		if err != nil {
			writeError(w, err)
			return
		}
		streamable.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), viewKey{}, v)))
	})
}

func (s *server) mcpView(r *http.Request) (*memory.View, error) {
	c, err := s.admit(r)
	if err != nil {
		return nil, err
	}
	named, err := bind[owners](&http.Request{URL: r.URL, Body: http.NoBody})
	if err != nil {
		return nil, err
	}
	if *named == (owners{}) && !c.confined() && s.opts.Scope != (memory.Scope{}) {
		return c.in(s.opts.Scope, ""), nil
	}
	return c.view(*named)
}
