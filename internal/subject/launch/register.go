package launch

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// clientPrograms are named, since another program's "mcp add" may do anything.
var clientPrograms = strings.Fields(`claude codex gemini amp qwen droid copilot opencode auggie q qchat kiro kiro-cli grok kimi iflow
	codebuddy cline goose cursor cursor-agent agent code code-insiders codium windsurf antigravity trae`)

var addOptions = newOptions(
	"--trust --force --global --workspace --disabled --client-secret",
	`-s --scope -t --transport --type -e --env -H --header --url --command --args --name --timeout --description --include-tools
	--exclude-tools --bearer-token-env-var --client-id --callback-port --agent`)

// registration traces the line with which a client adds a server to its config, as in "claude mcp add NAME -- COMMAND".
func (u *unwrapper) registration(name string, args []string) (Identity, bool) {
	switch i := slices.Index(args, "--add-mcp"); {
	case !u.typed || !slices.Contains(clientPrograms, name):
	case i >= 0 && i+1 < len(args):
		return u.block(args[i+1])
	case len(args) > 2 && args[0] == "mcp" && (args[1] == "add" || args[1] == "add-json"):
		if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(strings.TrimSpace(arg), "{") }); i >= 0 {
			if id, ok := u.block(args[i]); ok {
				return id, true
			}
		}
		return u.added(args[2:])
	}
	return Identity{}, false
}

// added reads options, the server's name, more options, and its address or command.
func (u *unwrapper) added(args []string) (Identity, bool) {
	before, named := u.addOptions(args)
	after, rest := u.addOptions(named[min(1, len(named)):])
	if words := slices.Concat(before.all("--url", "--command"), after.all("--url", "--command")); len(words) > 0 {
		more := slices.Concat(before["--args"], after["--args"])
		return u.registered(slices.Concat(words[:1], split(strings.ReplaceAll(strings.Join(more, " "), ",", " ")), rest))
	}
	if len(rest) == 0 {
		rest = named // the name was left out
	}
	// The client's own options may stand between the program and its arguments.
	if i := slices.Index(rest, "--"); i > 0 {
		if _, between := u.addOptions(rest[1:i]); len(between) == 0 {
			rest = slices.Concat(rest[:1], rest[i+1:])
		}
	}
	return u.registered(rest)
}

func (u *unwrapper) registered(words []string) (Identity, bool) {
	if u.entry = words; len(words) > 0 && webScheme.MatchString(u.expand(words[0])) {
		u.entry = words[:1]
	}
	return u.target(words)
}

// addOptions is parse for a client, whose --env takes any number of variables.
func (u *unwrapper) addOptions(args []string) (given, []string) {
	all := given{}
	for {
		options, rest := addOptions.parse(args)
		for name, values := range options {
			all[name] = append(all[name], values...)
		}
		u.takeEnv(options.all("-e", "--env"))
		if args = u.takeEnv(rest); len(args) == len(rest) {
			return all, args
		}
	}
}

// block traces one server's JSON.
func (u *unwrapper) block(text string) (Identity, bool) {
	var e struct {
		URL, ServerURL, HTTPURL, Command string
		Args                             []string
		Env                              map[string]any
	}
	if json.Unmarshal([]byte(text), &e) != nil {
		return Identity{}, false
	}
	for name, value := range e.Env {
		text, _ := value.(string)
		u.setEnv(name, text)
	}
	if e.Command == "" {
		return u.registered([]string{cmp.Or(e.URL, e.ServerURL, e.HTTPURL)})
	}
	u.entry = append([]string{e.Command}, e.Args...)
	return u.command(u.entry)
}
