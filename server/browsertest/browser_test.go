package browsertest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/memory/memory"
	"github.com/memory/memory/memorytest"
	"github.com/memory/memory/server"
)

const (
	token    = "page-token"
	patience = time.Minute
)

// A page is Chromium before a server with the shop in it, mounted under a prefix.
// A script error, a broken content policy or a request to elsewhere fails the test.
type page struct {
	t   *testing.T
	ctx context.Context
	m   *memorytest.Memory
	url string
}

func newPage(t *testing.T, opts *memory.Options) *page {
	p := &page{t: t, ctx: startChromium(t), m: memorytest.New(t, opts)}
	stockShop(t, p.m)
	handler := must(server.New(p.m.Memory, server.Options{
		Scope: memory.Scope{Project: "shop"}, Tokens: []server.Token{{Secret: token}, {Secret: "reader", ReadOnly: true}},
	}))
	site := httptest.NewServer(http.StripPrefix("/memory", handler))
	t.Cleanup(site.Close)
	p.url = site.URL + "/memory/"
	must(0, chromedp.Listen(p.ctx, p.watch))
	p.run(chromedp.EmulateViewport(1280, 760))
	return p
}

func startChromium(t *testing.T) context.Context {
	path, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("install chromium, or name it in CHROMIUM: %v", err)
	}
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.WSURLReadTimeout(patience), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

func (p *page) watch(event any) {
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		p.t.Errorf("the page threw %v", e.ExceptionDetails)
	case *log.EventEntryAdded:
		if e.Entry.Level == "error" && e.Entry.Source != "network" {
			p.t.Errorf("the browser says: %s", e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, p.url) {
			p.t.Errorf("the page asked for %s", e.Request.URL)
		}
	}
}

func (p *page) run(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

func (p *page) open(secret string) {
	p.t.Helper()
	p.run(chromedp.Navigate(p.url + "#token=" + secret))
	p.see("#list", "Every public endpoint")
}

func (p *page) press(keys string) {
	p.t.Helper()
	p.run(chromedp.KeyEvent(keys))
}

// shortcut sends a key as one event, so that the page can keep it from being typed.
func (p *page) shortcut(key string) {
	must(chromedp.Call(p.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key, Text: key}))
}

func (p *page) click(selector string) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.querySelector(%s) !== null", quote(selector)))
	p.run(chromedp.Evaluate[chromedp.Void](fmt.Sprintf("document.querySelector(%s).click()", quote(selector))))
}

// see waits until the page is at rest and an element shows a text.
func (p *page) see(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("!!document.querySelector(%s)?.innerText.includes(%s)", quote(selector), quote(text)))
}

func (p *page) until(condition string) {
	p.t.Helper()
	for start := time.Now(); time.Since(start) < patience; time.Sleep(20 * time.Millisecond) {
		if must(chromedp.Run(p.ctx, chromedp.Evaluate[bool](`!document.querySelector("[aria-busy=true]") && `+condition))) {
			return
		}
	}
	p.t.Fatalf("never true: %s\nThe page shows:\n%s", condition, p.read("document.body.innerText"))
}

func (p *page) read(expression string) string {
	return must(chromedp.Run(p.ctx, chromedp.Evaluate[string](expression)))
}

func quote(s string) []byte { return must(json.Marshal(s)) }
