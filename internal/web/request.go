package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
)

// Reply is a reply with the status 200.
type Reply struct {
	Header http.Header
	Body   []byte
}

// Get fetches an address. A status other than 200 is a [StatusError].
func (c *Client) Get(ctx context.Context, address string, header http.Header) (Reply, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return Reply{}, err
	}
	if header != nil {
		req.Header = header
	}
	return c.do(req)
}

func (c *Client) do(req *http.Request) (Reply, error) {
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return Reply{}, StatusError(resp.StatusCode)
	}
	if whole, ok := resp.Body.(*wholeBody); ok {
		return Reply{Header: resp.Header, Body: whole.data}, nil
	}
	body, err := io.ReadAll(resp.Body)
	return Reply{Header: resp.Header, Body: body}, err
}

// GetJSON fetches an address and decodes its reply.
func GetJSON[T any](ctx context.Context, c *Client, address string) (T, error) {
	return decode[T](c.Get(ctx, address, http.Header{"Accept": {"application/json"}}))
}

// PostJSON sends a value as JSON and decodes the reply.
func PostJSON[T, Body any](ctx context.Context, c *Client, address string, body Body) (T, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return decode[T](Reply{}, err)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(data))
	if err != nil {
		return decode[T](Reply{}, err)
	}
	req.Header.Set("Content-Type", "application/json")
	return decode[T](c.do(req))
}

func decode[T any](reply Reply, err error) (T, error) {
	var v T
	if err == nil {
		err = json.Unmarshal(reply.Body, &v)
	}
	return v, err
}
