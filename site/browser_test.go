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
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// patience is how long an action waits for its element or its page.
const patience = 45 * time.Second

// tab is a page in Chromium. Its test fails on any console error, and on a request that leaves the site.
type tab struct {
	t    testing.TB
	ctx  context.Context
	home string

	mu     sync.Mutex
	faults []string
	// asked holds every address that was requested.
	asked []string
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

var (
	// scratch is a folder that lasts for all the tests.
	scratch string
	// stopChromium ends the browser, if one was started.
	stopChromium = func() {}
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "mcpassay-site"); err != nil {
		panic(err)
	}
	defer func() {
		stopChromium()
		_ = os.RemoveAll(scratch)
	}()
	m.Run()
}

// chromium is started once. Each test's site has a port, and so a storage, of its own.
var chromium = sync.OnceValues(func() (context.Context, error) {
	path, err := findChromium()
	if err != nil {
		return nil, err
	}
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// Going back must work when the browser has not kept the page.
		chromedp.Flag("disable-back-forward-cache", true),
		// Pages link to real servers' addresses. Not even a mistaken click may reach one.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), flags...)
	ctx, closeFirstTab := chromedp.NewContext(ctx)
	stopChromium = func() {
		closeFirstTab()
		stop()
	}
	return ctx, chromedp.Do(ctx)
})

func newTab(t testing.TB, home string) *tab {
	t.Helper()
	ctx, err := chromium()
	must(t, err)
	b := &tab{t: t, home: home}
	ctx, stop := context.WithTimeout(ctx, 5*time.Minute)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(b.watch))
	b.ctx = ctx
	t.Cleanup(func() {
		closeTab()
		stop()
		for _, fault := range b.takeFaults() {
			t.Error(fault)
		}
	})
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(1280, 800))) // the tab lives as long as its first action's context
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
		b.asked = append(b.asked, e.Request.URL)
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
	ctx, stop := context.WithTimeout(b.ctx, patience)
	defer stop()
	must(b.t, chromedp.Do(ctx, actions...))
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
	ctx, stop := context.WithTimeout(b.ctx, patience)
	defer stop()
	_, err := chromedp.RunResponse(ctx, action)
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

// literal is a value as a script writes it.
func (b *tab) literal(value any) string {
	b.t.Helper()
	text, err := json.Marshal(value)
	must(b.t, err)
	return string(text)
}

// set gives a field a value at once, as pasting or choosing does.
func (b *tab) set(selector, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`(field => { field.value = %s; field.dispatchEvent(new Event("input", {bubbles: true})) })(document.querySelector(%q))`, b.literal(value), selector))
}

// paste replaces a box's text from the clipboard, with the browser's own command, which makes one line of several.
func (b *tab) paste(selector, text string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`(box => {
		document.addEventListener("copy", e => { e.clipboardData.setData("text/plain", %s); e.preventDefault() }, {once: true});
		box.focus(); box.select();
	})(document.querySelector(%q))`, b.literal(text), selector))
	send(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Commands: []string{"copy", "paste"}})
}

// requests returns every address that the tab has asked for.
func (b *tab) requests() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return strings.Join(b.asked, "\n")
}

// axe opens everything on the page, and fails the test if axe finds a fault or the page scrolls sideways,
// in either colour scheme, on a phone or on a desktop.
func (b *tab) axe() {
	b.t.Helper()
	axe, err := os.ReadFile("../.cache/e2e/node_modules/axe-core/axe.min.js")
	if err != nil {
		b.t.Fatalf("run 'make e2e', which installs axe-core: %v", err)
	}
	b.do(chromedp.Evaluate[chromedp.Void](string(axe)))
	b.eval(`document.querySelectorAll("details").forEach(d => d.open = true)`)
	for i := range 4 {
		scheme, width := []string{"light", "dark"}[i%2], []int64{360, 1280}[i/2]
		b.do(chromedp.EmulateViewport(width, 800))
		send(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		found := b.eval(`axe.run({preload: false, resultTypes: ["violations"]}).then(r => r.violations.map(v => v.id + " " + v.nodes.map(n => n.target)))`)
		// A card clips what overflows it, so its parts are measured as well as the page.
		wide := b.eval(`[document.documentElement, ...document.querySelectorAll(".card")].some(e => e.scrollWidth > e.clientWidth)`)
		if found != "" || wide != "false" {
			b.t.Errorf("%s, %s at %d px: axe found %q; scrolls sideways: %s", b.eval("location.href"), scheme, width, found, wide)
		}
	}
}

// shown is a script for the texts of the visible elements that a selector finds.
func shown(selector string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join(" | ")`, selector)
}
