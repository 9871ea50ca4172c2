package handshake

import (
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpassay/mcpassay/internal/analysis/toollist"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/version"
)

// Revisions are dates, so they sort as text.
const (
	firstRevision      = "2024-11-05"
	firstStreamable    = "2025-03-26"
	lastWithInitialize = "2025-11-25"
	firstWithDiscover  = "2026-07-28"
)

var revisionForm = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)

// requestParams holds the parameters of all three calls. go-sdk's types cannot send an empty cursor.
type requestParams struct {
	ProtocolVersion string              `json:"protocolVersion,omitempty"`
	Capabilities    *struct{}           `json:"capabilities,omitempty"`
	ClientInfo      *mcp.Implementation `json:"clientInfo,omitempty"`
	Cursor          json.RawMessage     `json:"cursor,omitempty"`
	Meta            mcp.Meta            `json:"_meta,omitempty"`
}

func clientInfo() *mcp.Implementation {
	return &mcp.Implementation{Name: "mcpassay", Version: version.String()}
}

// statelessParams are what every request carries in a revision without initialize.
func statelessParams() requestParams {
	return requestParams{Meta: mcp.Meta{
		mcp.MetaKeyProtocolVersion:    firstWithDiscover,
		mcp.MetaKeyClientInfo:         clientInfo(),
		mcp.MetaKeyClientCapabilities: struct{}{},
	}}
}

// greeting is a server's answer to the opening.
type greeting struct {
	// revision is empty when the server named none that could be one.
	revision     string
	instructions string
	hasTools     bool
	stateless    bool
	// tooNew is set when the server speaks only revisions after ours, which is no fault of its own.
	tooNew bool
}

// object is a JSON object whose keys, unlike a struct's fields, match exactly.
type object map[string]json.RawMessage

func asObject(value json.RawMessage) object {
	var fields object
	if json.Unmarshal(value, &fields) != nil {
		return nil
	}
	return fields
}

func (s *session) open(transport string, address *url.URL, revision string) (greeting, *failure) {
	if failed := s.connect(transport, address); failed != nil {
		return greeting{}, failed
	}
	if revision == firstWithDiscover {
		return s.discover()
	}
	return s.initialize(revision)
}

func (s *session) initialize(revision string) (greeting, *failure) {
	result, failed := s.call("initialize", requestParams{ProtocolVersion: revision, Capabilities: &struct{}{}, ClientInfo: clientInfo()})
	if failed != nil {
		return greeting{}, failed
	}
	fields := asObject(result)
	agreed := toollist.Text(fields["protocolVersion"])
	if agreed == "" && asObject(fields["serverInfo"]) == nil {
		return greeting{}, s.explain(errNotAnAnswer)
	}
	g := greet(fields)
	if revisionForm.MatchString(agreed) {
		g.revision = agreed
	}
	s.wire.agree(g.revision)
	return g, nil
}

func (s *session) discover() (greeting, *failure) {
	result, failed := s.call("server/discover", statelessParams())
	fields := asObject(result)
	supported := revisions(fields["supportedVersions"])
	if failed != nil {
		supported = failed.supported()
	}
	g := greet(fields)
	switch {
	case len(supported) > 0 && slices.Min(supported) > firstWithDiscover:
		g.revision, g.tooNew = slices.Min(supported), true
	case failed != nil:
		return greeting{}, failed
	case !slices.Contains(supported, firstWithDiscover):
		// The server's own revisions open with initialize, which it has refused.
		return greeting{}, s.explain(errNotAnAnswer)
	default:
		g.revision, g.stateless = firstWithDiscover, true
	}
	s.wire.agree(g.revision)
	return g, nil
}

func greet(result object) greeting {
	tools := string(asObject(result["capabilities"])["tools"])
	return greeting{
		instructions: toollist.Text(result["instructions"]),
		hasTools:     tools != "" && tools != "null" && tools != "false",
	}
}

func revisions(list json.RawMessage) []string {
	return slices.DeleteFunc(strings.Fields(toollist.Text(list)), func(r string) bool { return !revisionForm.MatchString(r) })
}

// supported returns the revisions that a refusal says the server speaks.
func (f *failure) supported() []string {
	if f.rpcError == nil {
		return nil
	}
	return revisions(asObject(f.rpcError.Data)["supported"])
}

// olderRevision returns the revision to offer a server that refused ours instead of naming its own, or "".
func (f *failure) olderRevision(transport string) string {
	if f.settles() || f.rpcError == nil {
		return ""
	}
	if supported := f.supported(); len(supported) > 0 {
		older := slices.DeleteFunc(supported, func(r string) bool { return r >= lastWithInitialize })
		return slices.Max(append(older, ""))
	}
	switch {
	case f.rpcError.Code == mcp.CodeHeaderMismatch, !strings.Contains(strings.ToLower(f.rpcError.Message), "version"):
		return ""
	case transport == legacySSE:
		return firstRevision
	}
	return firstStreamable
}

// mayWantDiscover reports whether a session failed as it might with a server that has no initialize.
func (a attempt) mayWantDiscover() bool {
	f := a.failed
	switch {
	case f.settles(), f.status == http.StatusMethodNotAllowed && f.rpcError == nil:
		return false
	case a.opened:
		// go-sdk's servers answer initialize whatever they speak, and refuse the revision in what follows.
		return len(a.endpoint.Tools) == 0 && (f.status == http.StatusBadRequest || slices.Contains(f.supported(), firstWithDiscover))
	case f.status/100 == 2:
		return f.mediaType == jsonType || f.mediaType == streamType
	}
	return f.rpcError != nil || f.outcome == facts.NotMCP && f.status/100 == 4
}
