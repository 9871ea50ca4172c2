package launch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

// carrierPackages are the packages that only start, reach or install a server, each with the program whose arguments it takes.
var carrierPackages = map[string]string{
	"npm:mcp-remote": "mcp-remote", "npm:supergateway": "supergateway", "npm:mcp-proxy": "mcp-proxy", "pypi:mcp-proxy": "mcp-proxy",
	"pypi:mcpo": "mcp-proxy", "npm:cross-env": "env", "npm:dotenv-cli": "dotenv", "npm:@dotenvx/dotenvx": "dotenv",
	"npm:@smithery/cli": "smithery", "npm:smithery": "smithery", "npm:@modelcontextprotocol/inspector": "mcp-inspector",
	"npm:install-mcp": "install-mcp", "npm:add-mcp": "install-mcp", "npm:@michaellatman/mcp-get": "mcp-get",
}

// carried returns what a carrier starts. Where that does not show, the carrier's own verdict must not stand in for it.
func (u *unwrapper) carried(carrier Identity, args []string) (Identity, bool) {
	u.carriers = append(u.carriers, carrier)
	return u.wrapper(carrierPackages[carrier.Key], args)
}

// beforeAddress holds the options of bridges that the server's address may follow.
var beforeAddress = strings.Fields("--sse --streamableHttp --allow-http --debug --silent --enable-proxy --stateless --cli --")

// bridge unwraps a program that carries one transport over another.
func (u *unwrapper) bridge(name string, args []string) (Identity, bool) {
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !slices.Contains(beforeAddress, args[i-1])
		switch {
		case arg == "--stdio" && i+1 < len(args):
			return u.script(args[i+1], nil)
		case arg == "--" && name != "mcp-remote":
			return u.command(args[i+1:])
		case name == "mcp-proxy" && slices.Contains(launchers, arg):
			u.wasLocal = true
			return u.command(args[i:])
		case webScheme.MatchString(u.expand(arg)) && !isValue:
			return address(u.expand(arg)), true
		}
	}
	// The address may be a variable. The bridge's own verdict must not stand in for the server's.
	return URL(""), name == "mcp-remote"
}

const smitheryName = `@?[\w.-]{1,100}(?:/[\w.-]{1,100})?`

var (
	smitheryOptions = newOptions("--verbose --debug --json --playground", "-c --client --config --key --profile")
	// smitheryEndpoint has a public name for its path: the user's key goes in the query.
	smitheryEndpoint = regexp.MustCompile(`^https://server\.smithery\.ai/` + smitheryName + `/mcp$`)

	inspectorOptions = newOptions("--cli", "-e --config --server --transport --server-url --method --tool-name --tool-arg --header")
	installerOptions = newOptions("-y --yes -g --global --local --all", "--client -a --agent -n --name --header --oauth -t --transport --type --env")
)

// smithery traces a name in Smithery's catalogue to its address there, under which the registry lists it.
func smithery(args []string) (Identity, bool) {
	_, words := smitheryOptions.anywhere(args, "=")
	if len(words) > 0 && words[0] == "mcp" {
		words = words[1:]
	}
	if len(words) < 2 || !slices.Contains([]string{"run", "install", "add", "inspect"}, words[0]) {
		return Identity{}, false
	}
	if webScheme.MatchString(words[1]) {
		return URL(words[1]), true
	}
	return onSmithery(words[1])
}

func onSmithery(name string) (Identity, bool) {
	endpoint := "https://server.smithery.ai/" + name + "/mcp"
	return address(endpoint), smitheryEndpoint.MatchString(endpoint)
}

func (u *unwrapper) inspector(args []string) (Identity, bool) {
	options, rest := inspectorOptions.parse(args)
	return u.target(append(options["--server-url"], rest...))
}

// target traces words that are either an address or a command.
func (u *unwrapper) target(words []string) (Identity, bool) {
	if len(words) > 0 && webScheme.MatchString(u.expand(words[0])) {
		return address(u.expand(words[0])), true
	}
	return u.command(words)
}

// installer traces the tools that write an address, a command or an npm package into a client's config.
func (u *unwrapper) installer(name string, args []string) (Identity, bool) {
	_, words := installerOptions.anywhere(args, "=")
	if len(words) > 0 && words[0] == "install" {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return Identity{}, false
	case webScheme.MatchString(words[0]) || isCommandLine(words[0]):
		return u.target(words[:1])
	case name == "mcp-get" && !strings.HasPrefix(words[0], "@"):
		return Identity{}, false // its catalogue has Python's packages too
	}
	id, ok := npmPackage(words[0])
	return id, ok && id.Kind == evidence.NPM
}
