package launch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/evidence"
)

var (
	uvOptions = newOptions(
		`-q --quiet -v --verbose -n -U --upgrade --isolated --refresh --reinstall --offline --native-tls --system-certs
		--managed-python --compile-bytecode --frozen --locked --active --all-extras --exact --preview --force --user --system --pre`,
		`--from --with -w --with-editable --with-requirements -p --python --python-preference --python-platform
		-i --index --index-url --default-index --extra-index-url -f --find-links --index-strategy --keyring-provider
		-c --constraints --overrides --env-file --directory --project --cache-dir --config-file --color --prerelease
		--resolution --exclude-newer --link-mode --refresh-package --reinstall-package -P --upgrade-package
		--allow-insecure-host --extra --group --package -e --editable -r --requirement`)
	pipxOptions  = newOptions("-q --quiet -v --verbose --force --system-site-packages --fetch-missing-python", "--spec --python -i --index-url --pip-args")
	indexOptions = strings.Fields("-i --index --index-url --default-index --extra-index-url -f --find-links")

	requirement = regexp.MustCompile(`^([A-Za-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(.*)|([=<>!~][^;]*))?(?:;.*)?$`)
	// gitRequirement splits git+URL@ref#fragment. The ref follows the path, unlike the @ of a user name.
	gitRequirement = regexp.MustCompile(`^(git\+\w+://[^/]*/[^@#]*)(?:@([^#]*))?(?:#(?:.*&)?subdirectory=([^&]*))?`)
)

func (u *unwrapper) uvx(args []string) (Identity, bool) { return u.uvTool(uvOptions.parse(args)) }

func (u *unwrapper) uvTool(options given, command []string) (Identity, bool) {
	u.uvSources(options)
	for _, spec := range options.all("--with", "-w") {
		u.extraCode = true
		u.read(pythonPackage, spec)
	}
	return u.run(pythonPackage, options["--from"], command)
}

func (u *unwrapper) uvSources(options given) {
	u.useRegistry(evidence.PyPI, options.all(indexOptions...)...)
	u.extraCode = u.extraCode || len(options.all("--with-editable", "--with-requirements")) > 0
}

func (u *unwrapper) uv(args []string) (Identity, bool) {
	if _, rest := uvOptions.parse(args); len(rest) > 0 && rest[0] == "tool" {
		return u.uvTool(uvOptions.after(slices.Concat(args[:len(args)-len(rest)], rest[1:]), "run"))
	}
	options, command := uvOptions.after(args, "run")
	specs := options.all("--with", "-w")
	u.remoteScript = u.remoteScript || len(command) > 0 && webScheme.MatchString(command[0])
	if len(specs) == 0 || len(command) == 0 || localFile.MatchString(command[0]) {
		return Identity{}, false
	}
	// "uv run --with library app" is the project's own app, unless the command can be traced to what was added.
	fromGit := len(specs) == 1 && strings.Contains(specs[0], "git+")
	if !fromGit && provider(pythonPackage, specs, command[0]) < 0 && !slices.Contains(interpreters, command[0]) {
		return Identity{}, false
	}
	u.uvSources(options)
	return u.run(pythonPackage, specs, command)
}

func (u *unwrapper) pipx(args []string) (Identity, bool) {
	options, command := pipxOptions.after(args, "run")
	u.useRegistry(evidence.PyPI, options.all("-i", "--index-url")...)
	u.extraCode = u.extraCode || len(options["--pip-args"]) > 0
	return u.run(pythonPackage, options["--spec"], command)
}

// python traces only the launchers that it can run as modules. A module's name does not show its package.
func (u *unwrapper) python(args []string) (Identity, bool) {
	if len(args) < 2 || args[0] != "-m" || !slices.Contains([]string{"uv", "pipx", "pip"}, args[1]) {
		return Identity{}, false
	}
	u.wasLocal = true
	return u.command(args[1:])
}

// pythonPackage reads a requirement, or uv's name@version.
func pythonPackage(spec string) (Identity, bool) {
	m := requirement.FindStringSubmatch(spec)
	// In "name @ URL" the name means nothing.
	if m != nil && strings.ContainsAny(m[2], `:/\`) {
		spec, m = m[2], nil
	}
	if git := gitRequirement.FindStringSubmatch(spec); git != nil {
		return Repository(git[1], git[2], git[3])
	}
	if webScheme.MatchString(spec) {
		// pip and uv take a forge's address for a repository only after git+.
		return Identity{UnregisteredArchive: !strings.HasSuffix(spec, ".py"), RemoteScript: strings.HasSuffix(spec, ".py")}, false
	}
	if m == nil || localFile.MatchString(spec) {
		return Identity{}, false
	}
	return Package(evidence.PyPI, m[1], strings.TrimSpace(m[2]+m[3]))
}
