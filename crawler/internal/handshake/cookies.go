package handshake

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
)

// A request or a reply carries at most maxCookies, each of a size that browsers keep.
const (
	maxCookies     = 16
	maxCookieBytes = 4096
)

// cookies holds what a balancer sets to keep one session on one backend. Each origin has a jar of its
// own, so no cookie reaches another, whatever domain it names.
type cookies map[string]*cookiejar.Jar

func (c cookies) keep(from *url.URL, resp *http.Response) {
	set := slices.DeleteFunc(resp.Cookies(), func(c *http.Cookie) bool { return len(c.Raw) > maxCookieBytes })
	if len(set) == 0 {
		return
	}
	if c[origin(from)] == nil {
		c[origin(from)], _ = cookiejar.New(nil) // it never fails
	}
	c[origin(from)].SetCookies(from, set[:min(len(set), maxCookies)])
}

func (c cookies) addTo(req *http.Request) {
	if jar := c[origin(req.URL)]; jar != nil {
		kept := jar.Cookies(req.URL)
		for _, cookie := range kept[:min(len(kept), maxCookies)] {
			req.AddCookie(cookie)
		}
	}
}
