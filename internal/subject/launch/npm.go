package launch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

var (
	npmOptions = newOptions(
		`-y --yes --no -q --quiet -s --silent --verbose -d --bun -b --offline --prefer-offline --prefer-online
		--ignore-existing --ignore-scripts --legacy-peer-deps --force -f -g --global -D --save-dev -S --save -E --save-exact`,
		`-p --package -c --call --registry --cache --prefix -C --dir --cwd --userconfig --loglevel --node-options
		-w --workspace --shell --script-shell --reporter --allow-build --before`)
	npmSpec = regexp.MustCompile(`^((?:@[^/@]+/)?[^/@:]+)(?:@(.*))?$`)
)

func (u *unwrapper) npx(args []string) (Identity, bool) { return u.runNPM(npmOptions.parse(args)) }

func (u *unwrapper) packageManager(name string, args []string) (Identity, bool) {
	// "pnpm exec" and "yarn exec" run what the project has installed.
	if name != "npm" && name != "bun" {
		return u.runNPM(npmOptions.after(args, "dlx"))
	}
	if options, rest := npmOptions.after(args, "exec", "x"); options != nil || name == "npm" {
		return u.runNPM(options, rest)
	}
	if len(args) > 0 && args[0] == "run" {
		args = args[1:]
	}
	return u.node(args)
}

var (
	nodeOptions = newOptions(
		"--enable-source-maps --experimental-modules --experimental-vm-modules --experimental-fetch --use-system-ca --inspect --bun",
		"-r --require --import --loader --experimental-loader --env-file -e --eval -p --print")
	// inModules matches a file of an installed package, after the folder in which pnpm shows its version.
	inModules = regexp.MustCompile(`^(?:.*?/)??(?:\.pnpm/([^/]+)/)?node_modules/((?:@[^/]+/)?[^/.@][^/]*)(/.*)?$`)
)

func (u *unwrapper) node(args []string) (Identity, bool) {
	options, rest := nodeOptions.parse(args)
	if len(rest) == 0 || len(options.all("-e", "--eval", "-p", "--print")) > 0 {
		return Identity{}, false
	}
	u.extraCode = u.extraCode || len(options.all("-r", "--require", "--import", "--loader", "--experimental-loader")) > 0
	return u.nodeModule(rest)
}

// nodeModule traces a file under node_modules. A link in .bin shows a program's name, which is not its package's.
func (u *unwrapper) nodeModule(words []string) (Identity, bool) {
	m := inModules.FindStringSubmatch(strings.ReplaceAll(words[0], `\`, "/"))
	if m == nil || strings.Contains(m[3]+"/", "/../") || strings.Contains(m[3], "/node_modules/") {
		return Identity{}, false
	}
	spec := m[2]
	if version, ok := strings.CutPrefix(m[1], strings.ReplaceAll(spec, "/", "+")+"@"); ok {
		spec += "@" + strings.Split(version, "_")[0]
	}
	u.wasLocal = true
	return u.run(npmPackage, nil, append([]string{spec}, words[1:]...))
}

func (u *unwrapper) deno(args []string) (Identity, bool) {
	i := slices.IndexFunc(args, func(arg string) bool { return arg != "run" && arg != "x" && !strings.HasPrefix(arg, "-") })
	if i < 0 || !strings.HasPrefix(args[i], "npm:") {
		u.remoteScript = u.remoteScript || i >= 0 && webScheme.MatchString(args[i])
		return Identity{}, false
	}
	return u.runNPM(nil, args[i:])
}

func (u *unwrapper) npmSources(options given) {
	for name, values := range options {
		if name == "--registry" || strings.HasSuffix(name, ":registry") {
			u.useRegistry(evidence.NPM, values...)
		}
	}
}

func (u *unwrapper) runNPM(options given, rest []string) (Identity, bool) {
	u.npmSources(options)
	u.setEnv("NODE_OPTIONS", strings.Join(options["--node-options"], " "))
	u.extraCode = u.extraCode || len(options.all("--shell", "--script-shell")) > 0
	if calls := options.all("-c", "--call"); len(calls) > 0 {
		rest = split(calls[0])
		u.extraCode = u.extraCode || slices.ContainsFunc(rest, func(word string) bool { return slices.Contains(separators, word) })
	}
	return u.run(npmPackage, options.all("-p", "--package"), rest)
}

// npmPackage reads a package specifier of npm.
func npmPackage(spec string) (Identity, bool) {
	spec = strings.TrimPrefix(spec, "npm:")
	m := npmSpec.FindStringSubmatch(spec)
	// In alias@npm:name and alias@owner/repository the first name means nothing.
	if m != nil && strings.ContainsAny(m[2], ":/") {
		spec = strings.TrimPrefix(m[2], "npm:")
		m = npmSpec.FindStringSubmatch(spec)
	}
	switch {
	case webScheme.MatchString(spec) && (archivePath.MatchString(spec) || !gitShorthand.MatchString(strings.Split(spec, "#")[0])):
		return Identity{UnregisteredArchive: true}, false
	case localFile.MatchString(spec):
		return Identity{}, false
	case m == nil || strings.ContainsAny(m[2], ":/"):
		return npmRepository(spec)
	}
	return Package(evidence.NPM, m[1], m[2])
}

var gitShorthand = regexp.MustCompile(`^((github|gitlab|bitbucket):)?[\w-]+/[\w.-]+$|^git[+@:]|^https://(github|gitlab)\.com/|\.git$`)

func npmRepository(spec string) (Identity, bool) {
	address, ref, _ := strings.Cut(spec, "#")
	if !gitShorthand.MatchString(address) {
		return Identity{}, false
	}
	return Repository(address, ref, "")
}
