package cli

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/subject/launch"
)

var (
	configName = regexp.MustCompile(`(?i)^[^{]*\.(jsonc?|toml|ya?ml|code-workspace)$`)
	// commandSign matches what paths seldom have: an option, a shell's or a config's punctuation, or a script's name.
	commandSign = regexp.MustCompile(`\s--?\w|[|;={\n]|&&|\.(?:[cm]?[jt]s|py|rb|php|sh|jar|dll|exe)(?:\s|$)`)

	errLateFailOn = errors.New("put --fail-on before the command; after it, it would be the server's own option")
)

func hasFailOn(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return word == "--fail-on" || strings.HasPrefix(word, "--fail-on=") })
}

func isConfig(arg string) bool {
	info, err := os.Stat(arg)
	if err == nil {
		return info.IsDir() || info.Mode()&0o111 == 0 || configName.MatchString(arg)
	}
	return arg == "-" || configName.MatchString(arg) && !strings.ContainsAny(arg, " \n") && !strings.Contains(arg, "://")
}

// isPasted tells a command from paths, which may follow "--" too. A mistyped path must stay an error, and never become an unknown server.
func isPasted(args []string, afterDash bool) (bool, error) {
	switch {
	case !slices.ContainsFunc(args, func(arg string) bool { return !isConfig(arg) }):
		return false, nil
	case afterDash && hasFailOn(args):
		return false, errLateFailOn
	case len(args) == 1 && !strings.ContainsAny(args[0], " \n{:@"):
		return afterDash && launch.Typed(args...).Kind != launch.Local && strings.Contains(strings.Split(args[0], "/")[0], "."), nil
	case launch.Typed(args...).Kind != launch.Local:
		return afterDash || len(args) == 1, nil
	case !afterDash || isConfig(args[0]):
		return false, nil
	}
	line := strings.Join(args, " ")
	program, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	switch _, err := exec.LookPath(program); {
	case err == nil, launch.IsLauncher(program), commandSign.MatchString(line):
		return true, nil
	case configName.MatchString(line):
		return false, nil
	}
	// They are not quoted, since one could be a secret.
	return false, errors.New(`the words after "--" are neither files that exist nor a command that is known here`)
}
