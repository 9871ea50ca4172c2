package subject

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/repourl"
)

// gatewayOwners is how many owners' repositories make a namespace a gateway.
const gatewayOwners = 10

// sharedHosts give their subdomains to anyone, and are not on the public suffix list.
var sharedHosts = []string{
	"alpic.live", "anonymous.modelcontextprotocol.io", "fastmcp.app", "hf.space", "loca.lt", "mcp-use.run", "mcpize.run", "modal.run",
	"nip.io", "railway.app", "run.tools", "sslip.io", "apify.actor", "koyeb.app", "glitch.me", "zeabur.app", "manus.space",
}

var (
	domainName = regexp.MustCompile(`^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.)+[a-z][a-z0-9-]{1,62}$`)
	loginName  = regexp.MustCompile(`^io\.github\.([a-z0-9][a-z0-9_-]{0,38})$`)
)

// Namespace returns the part of a listing's name before the slash, in lower case.
func Namespace(name string) string {
	namespace, _, _ := strings.Cut(strings.ToLower(name), "/")
	return namespace
}

// Spelt returns the domain that a listing's namespace spells backwards.
func Spelt(name string) string {
	labels := strings.Split(Namespace(name), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}

// DomainOf returns the domain that a listing's namespace proves, unless that is on shared hosting.
func DomainOf(name string, source evidence.ListingSource) string {
	if domain := Spelt(name); source == evidence.SourceOfficial && IsOwnDomain(domain) {
		return domain
	}
	return ""
}

// LoginOf returns the GitHub login that a listing's namespace proves.
func LoginOf(name string, source evidence.ListingSource) string {
	if m := loginName.FindStringSubmatch(Namespace(name)); m != nil && source == evidence.SourceOfficial {
		return m[1]
	}
	return ""
}

// IsOwnDomain reports whether a text is a domain, in lower case, that is neither a public suffix nor on shared hosting.
func IsOwnDomain(domain string) bool {
	if len(domain) > 253 || !domainName.MatchString(domain) {
		return false
	}
	// A top-level domain that the list does not know is reported like a private suffix.
	suffix, icann := publicsuffix.PublicSuffix(domain)
	return suffix != domain && (icann || !strings.Contains(suffix, ".")) && !slices.ContainsFunc(sharedHosts, func(host string) bool { return Within(domain, host) })
}

// Within reports whether a host is a domain or one of its subdomains.
func Within(host, domain string) bool { return domain != "" && strings.HasSuffix("."+host, "."+domain) }

// Gateways finds the namespaces that list many other people's servers. The zero value is empty.
type Gateways struct{ owners map[string][]string }

// Add takes in a current listing. Only the official registry's count, since anyone can use a namespace elsewhere.
func (g *Gateways) Add(name string, l *evidence.Listing) {
	repo, named := repourl.Parse(l.Repository)
	if !named || l.Source != evidence.SourceOfficial {
		return
	}
	if g.owners == nil {
		g.owners = map[string][]string{}
	}
	owner, _, _ := strings.Cut(strings.ToLower(repo.Path), "/")
	if known := g.owners[Namespace(name)]; len(known) < gatewayOwners && !slices.Contains(known, repo.Host+"/"+owner) {
		g.owners[Namespace(name)] = append(known, repo.Host+"/"+owner)
	}
}

// Has reports whether a listing is in a gateway's namespace.
func (g *Gateways) Has(name string, l *evidence.Listing) bool {
	return l.Source == evidence.SourceOfficial && len(g.owners[Namespace(name)]) == gatewayOwners
}
