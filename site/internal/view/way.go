package view

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/subject"
	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

// way is one way to use a server, as a client's configuration has it.
type way struct {
	Type    string            `json:"type,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`

	// listens is set when the command opens a port, and more when some of what the listing gives is left out.
	listens, more bool
}

var (
	inputName = regexp.MustCompile(`^[A-Za-z_][\w-]{0,63}$`)
	// steering matches the variables by which a runner or the system fetches or loads other code.
	steering = regexp.MustCompile(`(?i)^(npm_|node_(options|path|extra|tls)|uv_|pip_|python(path|home|startup|userbase|warnings|inspect|breakpoint)|` +
		`ld_|dyld_|dotnet_|coreclr_|nuget_|docker_|git_|ssl_|xdg_|(path|home|shell|env|bash_env|comspec|(https?|all)_proxy)$)`)
	// ownMount matches a container's volume that is named, or that the user chooses.
	ownMount     = regexp.MustCompile(`^(\w[\w.-]+:/|type=bind,(src|source)=` + subject.Blank + `\w+,(dst|target)=)[\w/.:-]+(,ro|,readonly)?$`)
	runnersOwn   = strings.Fields("-y --yes run -i -t -it --rm --init")
	digest       = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
	argumentList = regexp.MustCompile(`(?s)\[\n.*?\n +\]`)
	notInKey     = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

func remoteWay(remote evidence.Remote, setup evidence.Setup) way {
	w := way{Type: "http", URL: remote.URL}
	if remote.Type == "sse" {
		w.Type = "sse"
	}
	w.Headers = w.values(setup.Headers, true)
	return w
}

// values returns the inputs that are required or fixed. Only an owner's values are taken.
func (w *way) values(inputs []evidence.Input, owned bool) map[string]string {
	values := map[string]string{}
	for _, in := range inputs {
		switch {
		case !in.Required && (in.Value == "" || strings.Contains(in.Value, "{")):
		case !inputName.MatchString(in.Name) || steering.MatchString(in.Name) || len(values) == maxInputs:
			w.more = true
		case owned:
			values[in.Name] = subject.ValueOf(in)
		default:
			values[in.Name] = subject.ValueOf(evidence.Input{Name: in.Name})
		}
	}
	return values
}

// packageWay runs exactly the given release, or has no command. A listing's arguments are taken only for
// a package that it owns, and only if the whole command still runs that release and nothing else.
func packageWay(p evidence.Release, setup evidence.Setup, owned bool) way {
	w := way{listens: !subject.IsStdio(setup)}
	w.Env = w.values(setup.Environment, owned)
	options := w.runnerOptions(p, setup.RuntimeArguments)
	arguments, _ := subject.Arguments(setup.Arguments)
	words := w.command(p, nil, nil)
	if words == nil {
		return way{}
	}
	if whole := w.command(p, options, arguments); len(whole) > len(words) {
		id := launch.Command(whole, w.Env)
		if owned && id.Key == subject.OfPackage(p.Registry, p.Name) && id.Pinned && !id.ExtraCode && !id.Privileged {
			words = whole
		} else {
			w.more = true
		}
	}
	w.Command, w.Args = words[0], words[1:]
	return w
}

// runnerOptions returns a container's ports and mounts, and takes its variables. Any other option of a runner may change what runs.
func (w *way) runnerOptions(p evidence.Release, inputs []evidence.Input) []string {
	var options []string
	given, _ := subject.Arguments(inputs)
	for i := 0; i < len(given); i++ {
		option, value := given[i], ""
		if i+1 < len(given) && p.Registry == ecosystem.OCI {
			value = given[i+1]
		}
		name, _, _ := strings.Cut(value, "=")
		switch {
		case (option == "-e" || option == "--env") && inputName.MatchString(name) && !steering.MatchString(name):
			w.Env[name] = cmp.Or(w.Env[name], subject.ValueOf(evidence.Input{Name: name}))
			i++
		case (option == "-p" || option == "--publish") && value != "", slices.Contains([]string{"-v", "--volume", "--mount"}, option) && ownMount.MatchString(value):
			options = append(options, option, value)
			i++
		default:
			w.more = w.more || !slices.Contains(runnersOwn, option) && option != "true" && !strings.Contains(option, path.Base(ecosystem.Normalize(p.Registry, p.Name)))
		}
	}
	return options
}

func (w *way) command(p evidence.Release, options, arguments []string) []string {
	image := ecosystem.ParseImage(p.Name)
	switch {
	case p.Version == "" || p.Version == "latest":
		return nil
	case p.Registry != ecosystem.OCI:
		return ecosystem.Command(p.Registry, p.Name, p.Version, arguments...)
	case image.Key == "" || p.BaseURL != "" || !digest.MatchString(p.Version):
		return nil
	}
	words := []string{"docker", "run", "-i", "--rm"}
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		words = append(words, "-e", name)
	}
	return slices.Concat(words, options, []string{image.Name + "@" + p.Version}, arguments)
}

// line is the command as it is typed.
func (w *way) line() string {
	line := w.Command
	for _, word := range w.Args {
		if needsQuotes.MatchString(word) {
			word = "'" + word + "'"
		}
		line += " " + word
	}
	return line
}

// block is the configuration that most clients read, with the arguments on one line.
func (w *way) block(server string) string {
	key := cmp.Or(strings.Trim(notInKey.ReplaceAllString(path.Base(server), "-"), "-"), "server")
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(map[string]map[string]*way{"mcpServers": {key[:min(len(key), 64)]: w}}) // strings always encode
	return argumentList.ReplaceAllStringFunc(strings.TrimSpace(b.String()), strings.NewReplacer("[\n        ", "[", "\n        ", " ", "\n      ]", "]").Replace)
}
