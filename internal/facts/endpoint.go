package facts

import "github.com/mcpassay/mcpassay/evidence"

// Endpoint is the outcome of one anonymous session with a remote.
type Endpoint struct {
	URL     string
	Outcome Opening
	// Outage is set, and Outcome empty, when the fault may be ours: a 429, our network, our deadline.
	Outage *Outage
	// Protocol is the revision agreed, and Transport "streamable-http" or "sse".
	Protocol, Transport string
	// Observed is what came back when the opening did not succeed, such as "POST 405, GET 200 text/html"
	// or "timeout". It never holds a reply's body or an address, and equal behaviour gives equal text.
	Observed string
	// Downgrade is set when the endpoint redirected to plain HTTP, which was not followed.
	Downgrade bool
	// Challenge is set when the endpoint asked for an OAuth token.
	Challenge *Challenge
	// SignIn is set when its OAuth metadata was asked for in this run.
	SignIn *evidence.SignIn
	// OnlyPages is set when what SignIn lacks was answered only with web pages, which may be a proxy's.
	OnlyPages bool

	// Listed is set when tools/list answered, or the server declares no tools. Cut is set when we stopped early.
	Listed, Cut  bool
	Tools        []evidence.Tool
	Instructions string
}

// Challenge holds the parameters of a Bearer challenge, as the endpoint wrote them.
type Challenge struct{ Metadata, Scope string }

// Answers reports whether the endpoint showed that it is there.
func (e Endpoint) Answers() bool {
	return e.Outcome == Answered || e.Outcome == NeedsSignIn || e.Outcome == Restricted
}

// Opening is how an endpoint met the MCP opening.
type Opening string

// The outcomes. Those from PlainHTTP on are reached without sending anything.
const (
	Answered Opening = "answered"
	// NeedsSignIn is a 401 with a WWW-Authenticate challenge.
	NeedsSignIn Opening = "sign_in"
	// Restricted is another 401, a 402 or a 403.
	Restricted Opening = "restricted"
	// NotMCP is an answer that is not MCP.
	NotMCP Opening = "not_mcp"
	// Silent is a timeout, a 5xx, or a failure to resolve, connect or agree on TLS, twice over.
	Silent Opening = "silent"

	PlainHTTP  Opening = "plain_http"
	Templated  Opening = "templated"
	Private    Opening = "private"
	BadAddress Opening = "bad_address"
	// NotProbed is an endpoint that the operator has chosen to leave alone.
	NotProbed Opening = "not_probed"
)
