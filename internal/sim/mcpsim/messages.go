package mcpsim

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpassay/mcpassay/evidence"
)

const statelessRevision = "2026-07-28"

// revisions are those that open with initialize, newest first.
var revisions = []string{"2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

type request struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		ProtocolVersion string   `json:"protocolVersion"`
		Meta            mcp.Meta `json:"_meta"`
	} `json:"params"`
}

type response struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Result  *result         `json:"result,omitempty"`
	Error   *jsonrpc.Error  `json:"error,omitempty"`
}

// result holds the fields of every kind of result. go-sdk's own types would fill in absent hints.
type result struct {
	ResultType        string                  `json:"resultType,omitempty"`
	ProtocolVersion   string                  `json:"protocolVersion,omitempty"`
	SupportedVersions []string                `json:"supportedVersions,omitempty"`
	Capabilities      *mcp.ServerCapabilities `json:"capabilities,omitempty"`
	ServerInfo        *mcp.Implementation     `json:"serverInfo,omitempty"`
	Instructions      string                  `json:"instructions,omitempty"`
	Tools             []evidence.Tool         `json:"tools,omitzero"`
	NextCursor        string                  `json:"nextCursor,omitempty"`
}

func (r response) encode() []byte {
	r.JSONRPC = "2.0"
	data, err := json.Marshal(r)
	if err != nil { // a tool's schema is not JSON
		return failure(r.ID, jsonrpc.CodeInternalError, err.Error()).encode()
	}
	return data
}

func failure(id json.RawMessage, code int64, message string) response {
	return response{ID: id, Error: &jsonrpc.Error{Code: code, Message: message}}
}

func (e Endpoint) answer(req request) response {
	switch req.Method {
	case "initialize":
		opening := e.opening()
		opening.ServerInfo = &mcp.Implementation{Name: "simulated", Version: "1.0.0"}
		opening.ProtocolVersion = revisions[max(0, slices.Index(revisions, req.Params.ProtocolVersion))]
		if e.Mode == LegacySSE {
			opening.ProtocolVersion = revisions[len(revisions)-1]
		}
		return response{ID: req.ID, Result: opening}
	case "tools/list":
		return response{ID: req.ID, Result: e.list()}
	case "ping":
		return response{ID: req.ID, Result: &result{}}
	}
	return failure(req.ID, jsonrpc.CodeMethodNotFound, "method not found")
}

func (e Endpoint) answerStateless(req request, header http.Header) (int, response) {
	var answer *result
	switch req.Method {
	case "server/discover":
		answer = e.opening()
		answer.SupportedVersions = []string{statelessRevision}
	case "tools/list":
		answer = e.list()
	default:
		return http.StatusNotFound, failure(req.ID, jsonrpc.CodeMethodNotFound, "method not found")
	}
	if header.Get("Mcp-Method") != req.Method || header.Get("Mcp-Protocol-Version") != statelessRevision ||
		req.Params.Meta[mcp.MetaKeyProtocolVersion] != statelessRevision {
		return http.StatusBadRequest, failure(req.ID, mcp.CodeHeaderMismatch, "the headers do not match the request")
	}
	answer.ResultType = "complete"
	return http.StatusOK, response{ID: req.ID, Result: answer}
}

func (e Endpoint) opening() *result {
	return &result{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, Instructions: e.Instructions}
}

func (e Endpoint) list() *result {
	page := &result{Tools: make([]evidence.Tool, len(e.Tools))}
	for i, tool := range e.Tools {
		tool.Origin, tool.File, tool.Line, tool.AnnotationsUnresolved = "", "", 0, false
		page.Tools[i] = tool
	}
	switch e.Mode {
	case StuckCursor:
		page.NextCursor = "more"
	case EndlessPages:
		page.NextCursor = rand.Text()
	}
	return page
}
