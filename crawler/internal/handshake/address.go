package handshake

import (
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

var (
	placeholder = regexp.MustCompile(`(?i)[{}]|<.*>|%7B.*%7D`)
	// numericHost matches hosts such as 127.1, which some resolvers read as addresses and others as names.
	numericHost = regexp.MustCompile(`(?i)(^|\.)(\d+|0x[0-9a-f]*)\.?$`)
)

// Domain returns the registered domain that a remote lies in, or "" if its address is templated or unparsable.
func Domain(remote evidence.Remote) string {
	address, outcome := parseAddress(remote.URL)
	if outcome != "" {
		return ""
	}
	return web.Domain(address.Hostname())
}

// admit returns the address to ask, or the outcome of one that is not asked.
func (p *Prober) admit(listed string) (*url.URL, facts.Opening) {
	address, outcome := parseAddress(listed)
	switch {
	case outcome != "":
		return nil, outcome
	case p.layer.Refuses(address.Hostname()):
		return nil, facts.Private
	case address.Scheme == "https":
		return address, ""
	case isLocalhost(address.Hostname()):
		return nil, facts.Private
	case address.Scheme == "http":
		return nil, facts.PlainHTTP
	}
	return nil, facts.BadAddress
}

func parseAddress(listed string) (*url.URL, facts.Opening) {
	if placeholder.MatchString(listed) {
		return nil, facts.Templated
	}
	address, err := url.Parse(strings.TrimSpace(listed))
	if err != nil || !hasValidHost(address) {
		return nil, facts.BadAddress
	}
	return anonymous(address), ""
}

func hasValidHost(address *url.URL) bool {
	if _, err := strconv.ParseUint(address.Port(), 10, 16); err != nil && address.Port() != "" {
		return false
	}
	host := address.Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || host != "" && !numericHost.MatchString(host)
}

// anonymous returns an address without its user and password, which net/http would send as credentials.
func anonymous(address *url.URL) *url.URL {
	bare := *address
	bare.User, bare.Fragment, bare.RawFragment = nil, "", ""
	return &bare
}

func isLocalhost(host string) bool {
	return strings.HasSuffix("."+strings.TrimSuffix(strings.ToLower(host), "."), ".localhost")
}
