package audit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/audit/internal/clients"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

const (
	// pastedName and stdinName stand where a config's path would.
	pastedName = "command line"
	stdinName  = "standard input"
	maxStdin   = 64 << 20
)

// entry is a server to judge: one of a config, a pasted one, or a bare identity.
type entry struct {
	clients.Server
	config string
	id     launch.Identity
	// typed are all the words of a pasted line, of which a config would hold only some.
	typed []string
}

func entryOf(config string, s clients.Server) entry {
	if s.URL != "" {
		return entry{Server: s, config: config, id: launch.URL(s.URL)}
	}
	return entry{Server: s, config: config, id: launch.Command(s.Command, s.Env)}
}

// onlyNamed reports whether it was pasted in a form that no client runs, such as npm:NAME.
func (e entry) onlyNamed() bool { return e.typed != nil && e.URL == "" && len(e.Command) == 0 }

// read returns the servers of the configs, and notes in the report which were read and which could not be.
func (r *Report) read(paths []string, stdin io.Reader) []entry {
	var entries []entry
	for _, path := range r.find(paths) {
		if path == "-" && stdin != nil {
			entries = append(entries, r.readStdin(stdin)...)
			continue
		}
		servers, faults := clients.Read(path)
		// Clients leave empty files behind. One that the user names was expected to hold something.
		if len(faults) == 1 && errors.Is(faults[0], clients.ErrEmpty) && !slices.Contains(paths, path) {
			faults = nil
		}
		entries = append(entries, r.take(path, servers, faults...)...)
	}
	return entries
}

func (r *Report) take(config string, servers []clients.Server, faults ...error) []entry {
	if len(servers) > 0 || len(faults) == 0 {
		r.Configs = append(r.Configs, config)
	}
	for _, fault := range faults {
		r.Errors = append(r.Errors, fault.Error())
	}
	entries := make([]entry, len(servers))
	for i, s := range servers {
		entries[i] = entryOf(config, s)
	}
	return entries
}

func (r *Report) readStdin(stdin io.Reader) []entry {
	data, err := io.ReadAll(io.LimitReader(stdin, maxStdin+1))
	switch {
	case err != nil:
		err = fmt.Errorf("%s: %w", stdinName, err)
	case len(data) > maxStdin:
		err = fmt.Errorf("%s: larger than the limit of %d MiB", stdinName, maxStdin>>20)
	default:
		data, err = textfile.Normalize(stdinName, data)
	}
	if err != nil {
		return r.take(stdinName, nil, err)
	}
	return r.pasted(stdinName, []string{string(data)})
}

// pasted reads a config if the text is one, and else a command or an address.
func (r *Report) pasted(name string, words []string) []entry {
	text := strings.TrimSpace(strings.Join(words, " "))
	if text == "" {
		return r.take(name, nil, fmt.Errorf("%s: it is empty", name))
	}
	if len(words) == 1 && clients.IsConfig(text) {
		servers, faults := clients.Parse(name, []byte(words[0]))
		return r.take(name, servers, faults...)
	}
	r.Configs = append(r.Configs, name)
	e := entry{config: name, typed: words}
	e.id, e.Command = launch.Pasted(words...)
	if e.Name = e.id.Name; len(e.Command) == 1 && e.id.Kind == launch.Remote && e.id.Key == launch.URL(e.Command[0]).Key {
		e.URL, e.Command = e.Command[0], nil
	}
	return []entry{e}
}

func (r *Report) find(paths []string) []string {
	var files []string
	if len(paths) == 0 {
		files = clients.Installed()
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
		} else if found := clients.InProject(path); len(found) > 0 {
			files = append(files, found...)
		} else {
			r.Errors = append(r.Errors, fmt.Sprintf("%s: the folder holds no client's project configuration; name the files", path))
		}
	}
	return clients.Distinct(files)
}
