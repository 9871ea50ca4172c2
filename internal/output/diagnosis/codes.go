package diagnosis

// Code names what was found.
type Code string

// The codes.
const (
	Sound        Code = "sound"
	NotFound     Code = "not_found"
	NotAsked     Code = "not_asked"
	Empty        Code = "empty"
	PassedOver   Code = "passed_over"
	NoToken      Code = "no_token"
	LowQuota     Code = "low_quota"
	BadToken     Code = "bad_token"
	SpentQuota   Code = "spent_quota"
	RateLimited  Code = "rate_limited"
	Timeout      Code = "timeout"
	Unreachable  Code = "unreachable"
	Untrusted    Code = "untrusted"
	Private      Code = "private"
	ServerError  Code = "server_error"
	Refused      Code = "refused"
	Robots       Code = "robots"
	NoRoute      Code = "no_route"
	WebPage      Code = "web_page"
	Garbage      Code = "garbage"
	WrongShape   Code = "wrong_shape"
	WrongDigest  Code = "wrong_digest"
	NoAdvisories Code = "no_advisories"
	Unintended   Code = "unintended"
	BadFile      Code = "bad_file"
)

var meanings = map[Code]struct {
	status Status
	advice string
}{
	Sound:        {OK, ""},
	NotFound:     {Warning, "The public service has this. A mirror may not, and what it lacks will count as missing. If this is no mirror, check the address."},
	NotAsked:     {Warning, "Run doctor again once the registry gives that release."},
	Empty:        {Warning, "Check that this is the source that you meant."},
	PassedOver:   {Warning, "A crawl passes over these listings, and names each."},
	NoToken:      {Warning, "Without a token GitHub allows about a dozen servers an hour. Set GITHUB_TOKEN to a token with no permissions."},
	LowQuota:     {Warning, "A crawl may have to wait for the quota, or leave servers pending. See what else uses this token."},
	BadToken:     {Failed, "GitHub rejected the token in GITHUB_TOKEN. Renew it, or unset it to go without."},
	SpentQuota:   {Failed, "The hour's quota is spent. Wait until it is renewed, or set GITHUB_TOKEN to a token that nothing else uses."},
	RateLimited:  {Failed, "The service asks for fewer requests from this address. Wait some minutes, and lower upstream.requests_per_second if it is set."},
	Timeout:      {Failed, "Check that no firewall drops the connection. Behind a proxy, set HTTPS_PROXY. On a slow line, raise --timeout."},
	Unreachable:  {Failed, "Check the address, and this machine's DNS and network. Behind a proxy, set HTTPS_PROXY."},
	Untrusted:    {Failed, "Check this machine's clock and certificates. If a proxy opens TLS, name its authority in SSL_CERT_FILE."},
	Private:      {Failed, "The service named an address inside your network. If that is right, set upstream.allow_private."},
	ServerError:  {Failed, "The fault is the service's. Try again later; until then a crawl keeps its earlier results."},
	Refused:      {Failed, "Check the address, and that the service and any proxy let this machine read it without signing in."},
	Robots:       {Failed, "The site asks crawlers to stay away. Remove the page from listings.pages."},
	NoRoute:      {Failed, "Nothing is served there. Check the address; for a service it is the API's base, without a route."},
	WebPage:      {Failed, "A proxy, a firewall or a sign-in page answered in the service's place. Allow this host there, or correct the address."},
	Garbage:      {Failed, "Check that the address is the service's API, and that nothing on the way changes its replies."},
	WrongShape:   {Failed, "Check the address. If it is right, the service's format has changed: update mcpassay, or report this output."},
	WrongDigest:  {Failed, "The file is not the one that the registry describes. Check the mirror, and any proxy that changes downloads."},
	NoAdvisories: {Failed, "A crawl against this would pass every package. Check the address, and that a mirror holds the whole database."},
	Unintended:   {Warning, "The next crawl applies the decisions as they are. Correct them first, unless this is what you mean."},
	BadFile:      {Failed, "Correct the file."},
}

// Row words a finding.
func (c Code) Row(service, address, detail string) Row {
	return Row{Service: service, Address: address, Status: meanings[c].status, Code: c, Detail: detail, Advice: meanings[c].advice}
}
