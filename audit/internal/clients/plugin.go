package clients

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// referred reads the file that a plugin's manifest names in place of its servers, and reports whether n names one.
func (r *reader) referred(n node) bool {
	name, _ := n.text()
	switch extension := strings.ToLower(filepath.Ext(name)); {
	case extension == ".mcpb" || extension == ".dxt":
		r.servers = append(r.servers, Server{Name: "bundle", Line: r.line(n)})
	case extension != formatJSON:
		return false
	case !r.mayRefer:
		r.fault(n, errors.New("names another file; audit that one"))
	default:
		if err := r.follow(n, name); err != nil {
			r.fault(n, err)
		}
	}
	return true
}

func (r *reader) follow(n node, name string) error {
	root := filepath.Dir(r.path)
	if absolute, err := filepath.Abs(root); err == nil && strings.HasSuffix(absolute, "-plugin") && strings.HasPrefix(filepath.Base(absolute), ".") {
		root = filepath.Join(root, "..")
	}
	name = filepath.FromSlash(strings.TrimPrefix(name, "${CLAUDE_PLUGIN_ROOT}/"))
	if !filepath.IsLocal(name) {
		return errors.New("names a file outside the plugin")
	}
	found := present(root, strings.ReplaceAll(name, "*", ""))
	if len(found) == 0 {
		return errors.New("names a file that is not there")
	}
	data, err := textfile.Read(found[0], maxBytes)
	if err != nil {
		return err
	}
	other := reader{path: found[0]}
	servers, faults := other.read(formatJSON, data)
	for _, server := range servers {
		server.Line = r.line(n)
		r.servers = append(r.servers, server)
	}
	r.faults = append(r.faults, faults...)
	return nil
}
