//go:build e2e

package site

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// tab is a page in Chromium. Its test fails on any console error, and on a request that leaves the site.
type tab struct {
	t    testing.TB
	ctx  context.Context
	home string

	mu     sync.Mutex
	faults []string
}

func findChromium() (string, error) {
	// GitHub's runners have both, and there only Chrome has a usable sandbox.
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("these tests need google-chrome or chromium on PATH")
}

func newTab(t testing.TB, home string) *tab {
	t.Helper()
	path, err := findChromium()
	must(t, err)
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	b := &tab{t: t, home: home}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, flags...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(b.watch))
	b.ctx = ctx
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stop()
		for _, fault := range b.takeFaults() {
			t.Error(fault)
		}
	})
	b.do(chromedp.EmulateViewport(1280, 800))
	return b
}

func (b *tab) watch(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprint(e.ExceptionDetails.Text, " ", e.ExceptionDetails.Exception.Description))
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, "console."+e.Type.String())
	case *log.EventEntryAdded:
		if e.Entry.Level == log.EntryLevelError {
			b.faults = append(b.faults, e.Entry.Text+" "+e.Entry.URL)
		}
	case *network.EventRequestWillBeSent:
		if address := e.Request.URL; !strings.HasPrefix(address, b.home) && !strings.HasPrefix(address, "data:") {
			b.faults = append(b.faults, "a request for "+address)
		}
	}
}

func (b *tab) takeFaults() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	faults := b.faults
	b.faults = nil
	return faults
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	must(b.t, chromedp.Do(b.ctx, actions...))
}

func send[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, params)
	must(b.t, err)
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.home + path))
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// follow does something that loads another page, and waits for that page.
func (b *tab) follow(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, action)
	must(b.t, err)
}

// eval returns the value of a script, once any promise has settled, as text.
func (b *tab) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("(async () => String(await ("+script+")))()", chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

// expect waits for a script to have a value.
func (b *tab) expect(script, want string) {
	b.t.Helper()
	got := b.eval(script)
	for deadline := time.Now().Add(10 * time.Second); got != want && time.Now().Before(deadline); got = b.eval(script) {
		time.Sleep(20 * time.Millisecond)
	}
	if got != want {
		b.t.Errorf("at %s, %s\n got %q\nwant %q", b.eval("location.href"), script, got, want)
	}
}

// set gives a field a value at once, as pasting or choosing does.
func (b *tab) set(selector, value string) {
	b.t.Helper()
	quoted, err := json.Marshal(value)
	must(b.t, err)
	b.eval(fmt.Sprintf(`(field => { field.value = %s; field.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector(%q))`, quoted, selector))
}

// shown is a script for the texts of the visible elements that a selector finds.
func shown(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join(" | ")`, selector)
}
