package launch

import (
	"cmp"
	"strings"

	"github.com/mcpassay/mcpassay/internal/ecosystem"
)

var cargoOptions = newOptions(
	"-f --force -q --quiet -v --verbose --locked --frozen --offline --debug --bins --examples --all-features",
	`--version --vers --git --branch --tag --rev --path --root --index --registry --config --bin --example -F --features
	--target --target-dir --profile -j --jobs --color`)

// cargo traces "cargo install". Nothing else names a crate: an installed program is local, whatever it is called.
func (u *unwrapper) cargo(args []string) (Identity, bool) {
	if len(args) > 0 && strings.HasPrefix(args[0], "+") { // a toolchain
		args = args[1:]
	}
	options, words := cargoOptions.anywhere(args, "=")
	if len(words) == 0 || words[0] != "install" || options["--path"] != nil {
		return Identity{}, false
	}
	crates := words[1:]
	u.wasLocal, u.extraCode = true, u.extraCode || len(crates) > 1
	if git := options["--git"]; git != nil {
		return Repository(git[0], strings.Join(options.all("--rev", "--tag", "--branch"), " "), "")
	}
	if len(crates) == 0 {
		return Identity{}, false
	}
	// A configuration can replace the source of every crate.
	u.useRegistry(ecosystem.Cargo.Kind, options.all("--index", "--registry", "--config")...)
	name, version, _ := strings.Cut(crates[0], "@")
	return Package(ecosystem.Cargo.Kind, name, cmp.Or(version, strings.Join(options.all("--version", "--vers"), " ")))
}
