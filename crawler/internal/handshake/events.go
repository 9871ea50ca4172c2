package handshake

import (
	"bufio"
	"bytes"
	"io"
	"net/http"

	"github.com/mcpassay/mcpassay/internal/analysis/toollist"
)

// events passes on only the server-sent events that carry the protocol. Other clients skip greetings,
// keep-alives and stray lines, but go-sdk gives up on them, and that must not count against a server.
type events struct {
	io.Closer
	lines *bufio.Reader
	ready bytes.Buffer
	// locate checks the address in the legacy transport's endpoint event. It is nil once none is due.
	locate func(named string) (string, error)
}

func (w *wire) tidyEvents(req *http.Request, resp *http.Response) io.ReadCloser {
	stream := &events{Closer: resp.Body, lines: bufio.NewReader(resp.Body)}
	if isLegacyStream(req) {
		stream.locate = func(named string) (string, error) {
			address, err := w.route.messageAddress(req.URL, w.route.current(req.Method, req.URL), named)
			if err != nil {
				w.locked(func() { w.last.err = err })
				return "", err
			}
			return address.String(), nil
		}
	}
	return stream
}

func (s *events) Read(p []byte) (int, error) {
	for s.ready.Len() == 0 {
		next, err := s.next()
		if refused := s.pass(next); refused != nil {
			return 0, refused
		}
		if err != nil && s.ready.Len() == 0 {
			return 0, err
		}
	}
	return s.ready.Read(p)
}

type event struct {
	name string
	data []byte
	// resumption holds the id and retry lines, with which a server has us come back for its answer.
	resumption []byte
}

func (s *events) next() (event, error) {
	var e event
	for {
		line, err := s.lines.ReadBytes('\n')
		line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n"), []byte("\ufeff"))
		field, value, found := bytes.Cut(line, []byte(":"))
		switch name := string(field); {
		case name == "event":
			e.name = string(bytes.TrimSpace(value))
		case name == "data":
			e.data = append(append(e.data, value...), ' ') // between JSON's tokens, as good as a line break
		case found && (name == "id" || name == "retry"):
			e.resumption = append(append(e.resumption, line...), '\n')
		}
		if err != nil || len(line) == 0 {
			e.data = bytes.TrimSpace(e.data)
			return e, err
		}
	}
}

func (s *events) pass(e event) error {
	switch {
	case s.locate != nil && e.name == "endpoint":
		address, err := s.locate(string(e.data))
		if err != nil {
			return err
		}
		s.locate = nil
		s.ready.WriteString("event: endpoint\ndata: " + address + "\n\n")
	case s.locate != nil:
	case (e.name == "" || e.name == "message") && isMessage(e.data):
		s.ready.Write(e.resumption)
		s.ready.WriteString("data: ")
		s.ready.Write(toollist.Shallow(e.data))
		s.ready.WriteString("\n\n")
	case e.resumption != nil:
		s.ready.Write(append(e.resumption, '\n'))
	}
	return nil
}

func isMessage(data []byte) bool {
	return bytes.HasPrefix(data, []byte("{")) && bytes.Contains(data, []byte(`"jsonrpc"`))
}
