package web

import (
	"errors"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"code.dny.dev/ssrf"
	"golang.org/x/net/publicsuffix"
)

// ErrPrivate is the guard's refusal to connect to an address that is not public.
var ErrPrivate = errors.New("the address is not public")

var (
	publicOnly = ssrf.New()
	// ownNetwork never includes link-local addresses, where clouds serve their credentials.
	ownNetwork = ssrf.New(
		ssrf.WithAllowedV4Prefixes(prefixes("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8")...),
		ssrf.WithAllowedV6Prefixes(prefixes("fc00::/7", "::1/128")...))
	// metadata are the clouds' credential services that lie inside ownNetwork.
	metadata = prefixes("fd00:ec2::254/128", "fd20:ce::254/128", "100.100.100.200/32")

	localSuffixes = []string{".localhost", ".local", ".internal", ".lan", ".home.arpa"}
)

func prefixes(texts ...string) []netip.Prefix {
	var list []netip.Prefix
	for _, text := range texts {
		list = append(list, netip.MustParsePrefix(text))
	}
	return list
}

// guard checks the resolved address of every connection, so neither DNS nor a redirect gets around it.
func guard(allowPrivate bool) func(network, address string, _ syscall.RawConn) error {
	return func(_, address string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(address); err != nil || !permitted(target.Addr(), allowPrivate) {
			return ErrPrivate
		}
		return nil
	}
}

func permitted(ip netip.Addr, allowPrivate bool) bool {
	ip = ip.Unmap().WithZone("")
	for _, prefix := range metadata {
		if prefix.Contains(ip) {
			return false
		}
	}
	if allowPrivate {
		return ownNetwork.SafeAddr(ip) == nil
	}
	return publicOnly.SafeAddr(ip) == nil
}

// Refuses reports, without resolving it, whether a host is one that the guard keeps us from.
func (l *Layer) Refuses(host string) bool {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if ip, err := netip.ParseAddr(host); err == nil {
		return !permitted(ip, l.options.AllowPrivate)
	}
	local := !strings.Contains(host, ".")
	for _, suffix := range localSuffixes {
		local = local || strings.HasSuffix(host, suffix)
	}
	return local && !l.options.AllowPrivate
}

// Domain returns the registered domain of a host, by which endpoints are paced and sharded.
func Domain(host string) string {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	if net.ParseIP(host) != nil {
		return host
	}
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}
