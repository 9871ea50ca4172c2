package launch

import (
	"net"
	"net/url"
	"regexp"
	"strings"
)

// Mask stands for a part of an address that may be a secret.
const Mask = "***"

// Address is what matching needs of a remote's URL. It must never be printed.
type Address struct {
	Host  string
	Query url.Values
	// Cleartext is set for http:// or ws:// to another machine.
	Cleartext bool
}

var (
	webScheme    = regexp.MustCompile(`(?i)^(https?|wss?)://`)
	defaultPorts = map[string]string{"http": ":80", "https": ":443"}
)

// URL returns the identity of a remote server. Its name has no user, password, query or fragment, and
// whatever looks like a token in the host or path is masked.
func URL(raw string) Identity {
	raw = strings.TrimSpace(raw)
	scheme := strings.ToLower(webScheme.FindString(raw))
	cleartext := scheme == "http://" || scheme == "ws://"
	u, err := url.Parse(raw)
	if err != nil || scheme == "" || u.Hostname() == "" {
		// Often a variable stands for the host, and then nothing says that it is this machine.
		return Identity{Kind: Remote, Name: scheme + Mask, Address: Address{Cleartext: cleartext && !loopbackStart.MatchString(raw)}}
	}
	host := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(u.Host), defaultPorts[u.Scheme]), ".")
	hostname := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	return Identity{
		Kind:    Remote,
		Name:    scheme + maskHost(host) + maskPath(u.EscapedPath()),
		Key:     scheme + host + strings.TrimRight(u.EscapedPath(), "/"),
		Address: Address{Host: hostname, Query: u.Query(), Cleartext: cleartext && !isLoopback(hostname)},
	}
}

var loopbackStart = regexp.MustCompile(`(?i)^\w+://(localhost|127\.0\.0\.1):[^@]*$`)

func isLoopback(host string) bool {
	ip := net.ParseIP(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || ip.IsLoopback() || ip.IsUnspecified()
}

var (
	// plainSegment matches a few lower-case words, each with at most two digits at its end.
	plainSegment = regexp.MustCompile(`^[@.]?([a-z]{1,13}\d{0,2}|\d{1,2}|[a-z]\d[a-z])([._-]([a-z]{1,13}\d{0,2}|\d{1,2})){0,3}$`)
	secretWord   = regexp.MustCompile(`(?i)secret|token|passw|(^|api|[._-])key|^(s|k|t|sk|auth)([_-]|$)`)
	tokenLabel   = regexp.MustCompile(`(\d[a-z-]*){5}`)
)

// maskPath shows only the segments that read as words, since a token can look like anything else.
func maskPath(path string) string {
	segments := strings.Split(path, "/")
	announced := false
	for i, segment := range segments {
		if segment != "" && (announced || !plainSegment.MatchString(segment) || len(segment) > 8 && secretWord.MatchString(segment)) {
			segments[i] = Mask
		}
		announced = secretWord.MatchString(segment) && segments[i] != Mask
	}
	return strings.Join(segments, "/")
}

// maskHost masks the random subdomains that some hosts give out in place of a token.
func maskHost(host string) string {
	labels := strings.Split(host, ".")
	for i, label := range labels[:max(0, len(labels)-2)] {
		if len(label) >= 16 && tokenLabel.MatchString(label) {
			labels[i] = Mask
		}
	}
	return strings.Join(labels, ".")
}
