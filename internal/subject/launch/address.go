package launch

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/mcpassay/mcpassay/internal/subject"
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
	webScheme = regexp.MustCompile(`(?i)^(https?|wss?)://`)
	// notInHost matches what the parser lets pass, though it shows a variable, a place holder or a mistyped query.
	notInHost = regexp.MustCompile(`[!$&'()*+,;=<>"%]`)
)

// URL returns the identity of a remote server. Its name has no user, password, query or fragment, and
// whatever looks like a token in the host or path is masked. A variable with a default counts as the default.
func URL(raw string) Identity { return address(new(unwrapper).expand(raw)) }

func address(raw string) Identity {
	id := Identity{Kind: Remote, Address: Address{Cleartext: subject.IsCleartext(raw)}}
	a, ok := subject.ParseAddress(raw)
	if !ok || notInHost.MatchString(a.Authority) {
		id.Name = strings.ToLower(webScheme.FindString(strings.TrimSpace(raw))) + Mask
		return id
	}
	id.Name, id.Key = a.Scheme+"://"+maskHost(a.Authority)+maskPath(a.EscapedPath()), a.Key
	if smitheryEndpoint.MatchString(a.Key) {
		id.Name = a.Key
	}
	id.Address.Host, id.Address.Query = a.Hostname, a.Query()
	return id
}

var (
	// plainSegment matches a few lower-case words, each with at most two digits at its end.
	plainSegment = regexp.MustCompile(`^[@.]?([a-z]{1,13}\d{0,2}|\d{1,2}|[a-z]\d[a-z]|v\d(?:alpha|beta)\d?)([._-]([a-z]{1,13}\d{0,2}|\d{1,2})){0,3}$`)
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
