package handshake

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// session exchanges JSON-RPC messages over one of go-sdk's transports, one call at a time.
type session struct {
	caller context.Context
	wire   *wire
	conn   mcp.Connection
	legacy bool
	calls  int
}

func (s *session) connect(transport string, address *url.URL) *failure {
	client := &http.Client{Transport: s.wire}
	// The one retry lets a server close its stream and have us poll for the answer, as 2025-11-25 allows.
	var carrier mcp.Transport = &mcp.StreamableClientTransport{Endpoint: address.String(), HTTPClient: client, MaxRetries: 1, MaxEventSize: -1}
	if s.legacy = transport == legacySSE; s.legacy {
		carrier = &mcp.SSEClientTransport{Endpoint: address.String(), HTTPClient: client, MaxEventSize: -1}
	}
	conn, err := carrier.Connect(s.wire.ctx)
	if err != nil {
		return s.explain(err)
	}
	s.conn = conn
	return nil
}

// close ends the server's session, if it keeps one, and then every open request.
func (s *session) close() {
	if s.conn != nil {
		_ = s.conn.Close() // how the server takes its leave is not judged
	}
	s.wire.close()
}

func (s *session) notify(method string) *failure {
	if err := s.conn.Write(s.wire.ctx, &jsonrpc.Request{Method: method}); err != nil {
		return s.explain(err)
	}
	return nil
}

// call returns a result as the server wrote it.
func (s *session) call(method string, params requestParams) (json.RawMessage, *failure) {
	defer s.wire.watchdog.Stop() // the time that we take over a result is not the server's
	s.calls++
	id, _ := jsonrpc.MakeID(float64(s.calls)) // a number is a valid id
	encoded, err := json.Marshal(params)
	if err == nil {
		err = s.conn.Write(s.wire.ctx, &jsonrpc.Request{ID: id, Method: method, Params: encoded})
	}
	var result json.RawMessage
	if err == nil {
		result, err = s.await(id)
	}
	if err != nil {
		return nil, s.explain(err)
	}
	return result, nil
}

var errNotAnAnswer = errors.New("the reply does not answer the request")

// await skips whatever else the server says. Its own requests, pings included, go unanswered.
func (s *session) await(id jsonrpc.ID) (json.RawMessage, error) {
	// A JSON reply holds one message, so no other can follow it.
	single := !s.legacy && s.wire.latest().mediaType == jsonType
	for {
		message, err := s.conn.Read(s.wire.ctx)
		// The legacy transport reports a message that it cannot decode, and carries on.
		if err != nil && (!s.legacy || errors.Is(err, io.EOF) || s.wire.ctx.Err() != nil) {
			return nil, err
		}
		if response, ok := message.(*jsonrpc.Response); ok && (single || response.ID == id) {
			return response.Result, response.Error
		}
		if single {
			return nil, errNotAnAnswer
		}
	}
}
