package postgres_test

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
)

// A relay stands between a store and the server, and breaks connections on cue.
type relay struct {
	url    string
	down   atomic.Bool                 // new connections are closed at once
	mute   atomic.Bool                 // the connection that sends next is never heard again
	onNext atomic.Pointer[interceptor] // takes over the connection that sends the next batch
}

// An interceptor may hang up on the client, and then deliver the batch, which
// returns once the server has dealt with it.
type interceptor func(hangUp, deliver func())

func newRelay(t *testing.T, serverURL string) *relay {
	u, listener := must(url.Parse(serverURL)), must(net.Listen("tcp", "127.0.0.1:0"))
	target := u.Host
	u.Host = listener.Addr().String()
	r := &relay{url: u.String() + "&sslmode=disable&pool_max_conns=1"}
	var running sync.WaitGroup
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			running.Go(func() { r.serve(client, target) })
		}
	})
	t.Cleanup(func() { listener.Close(); running.Wait() })
	return r
}

func (r *relay) intercept(fn interceptor) { r.onNext.Store(&fn) }

func (r *relay) serve(client net.Conn, target string) {
	defer client.Close()
	if r.down.Load() {
		return
	}
	server := must(net.Dial("tcp", target))
	defer server.Close()
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		defer client.Close()
		_, _ = io.Copy(struct{ io.Writer }{client}, server) // wrapped, or Copy would notice a hang-up before the answer
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if r.mute.Swap(false) {
			_, _ = io.Copy(io.Discard, client)
			return
		}
		if bytes.Contains(buffer[:n], []byte("sign_batch")) {
			if fn := r.onNext.Swap(nil); fn != nil {
				(*fn)(func() { client.Close() }, func() { must(server.Write(buffer[:n])); <-answered })
				return
			}
		}
		_, _ = server.Write(buffer[:n]) // a failure shows in the client's next read
	}
}
