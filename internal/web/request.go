package web

import (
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
	resp, err := c.HTTP.Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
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
	var v T
	reply, err := c.Get(ctx, address, http.Header{"Accept": {"application/json"}})
	if err == nil {
		err = json.Unmarshal(reply.Body, &v)
	}
	return v, err
}
