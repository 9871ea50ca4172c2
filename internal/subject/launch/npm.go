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
		--ignore-existing --ignore-scripts --legacy-peer-deps --force -f`,
		`-p --package -c --call --registry --cache --prefix -C --dir --cwd --userconfig --loglevel --node-options
		-w --workspace --shell --script-shell --reporter --allow-build --before`)
	npmSpec = regexp.MustCompile(`^((?:@[^/@]+/)?[^/@:]+)(?:@(.*))?$`)
)

func (u *unwrapper) npx(args []string) (Identity, bool) { return u.runNPM(npmOptions.parse(args)) }

func (u *unwrapper) packageManager(name string, args []string) (Identity, bool) {
	// "pnpm exec" and "yarn exec" run what the project has installed.
	if name == "npm" || name == "bun" {
		return u.runNPM(npmOptions.after(args, "exec", "x"))
	}
	return u.runNPM(npmOptions.after(args, "dlx"))
}

func (u *unwrapper) deno(args []string) (Identity, bool) {
	i := slices.IndexFunc(args, func(arg string) bool { return arg != "run" && !strings.HasPrefix(arg, "-") })
	if i < 0 || !strings.HasPrefix(args[i], "npm:") {
		return Identity{}, false
	}
	return u.runNPM(nil, args[i:])
}

func (u *unwrapper) runNPM(options given, rest []string) (Identity, bool) {
	for name, values := range options {
		if name == "--registry" || strings.HasSuffix(name, ":registry") {
			u.useRegistry(evidence.NPM, values...)
		}
	}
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
