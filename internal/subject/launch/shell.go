package launch

import (
	"regexp"
	"slices"
	"strings"
)

var (
	envOptions = newOptions("-i --ignore-environment -E", "-u --unset -C --chdir")
	wslOptions = newOptions("-e --exec", "-d --distribution -u --user --cd --shell-type")
	// scriptOption matches the option after which a shell takes its commands.
	scriptOption = regexp.MustCompile(`(?i)^(/[ck]|-[eilux]*c[eilux]*|-command)$`)
	assignment   = regexp.MustCompile(`^(?:\$env:)?([A-Za-z_]\w*)=`)
	// preludes are the shell commands that only prepare for the server.
	preludes   = strings.Fields("cd pushd source . nvm chcp unset true")
	separators = []string{"&&", "||", ";", "&", "|"}
)

// wrappers are the programs that only start another, or relay to an address, each with the way in which it takes it.
var wrappers = map[string]string{
	"sh": "sh", "bash": "sh", "zsh": "sh", "dash": "sh", "ash": "sh", "ksh": "sh", "fish": "sh",
	"cmd": "cmd", "powershell": "cmd", "pwsh": "cmd", "wsl": "wsl",
	"env": "env", "cross-env": "env", "exec": "env", "call": "env", "nohup": "env", "sudo": "env", "time": "env",
	"op": "dotenv", "doppler": "dotenv", "infisical": "dotenv", "dotenv": "dotenv", "dotenv-cli": "dotenv", "dotenvx": "dotenv",
	"mise": "dotenv", "aws-vault": "dotenv",
	"mcp-remote": "bridge", "mcp-proxy": "bridge", "supergateway": "bridge",
	"smithery": "smithery", "mcp-inspector": "inspector", "install-mcp": "installer", "mcp-get": "installer",
}

func (u *unwrapper) wrapper(name string, args []string) (Identity, bool) {
	switch wrappers[name] {
	case "sh":
		// Words after the script are its parameters, not part of it.
		if i := slices.IndexFunc(args, scriptOption.MatchString); i == leadingOptions(args, i) && i+1 < len(args) {
			return u.script(args[i+1], nil)
		}
	case "cmd":
		if i := slices.IndexFunc(args, scriptOption.MatchString); i >= 0 && i+1 < len(args) {
			if isCommandLine(args[i+1]) {
				return u.script(args[i+1], args[i+2:])
			}
			return u.commands(args[i+1:])
		}
	case "env":
		_, rest := envOptions.parse(args)
		return u.command(u.takeEnv(rest))
	case "wsl":
		_, rest := wslOptions.parse(args)
		return u.command(rest)
	case "dotenv":
		return u.afterDashes(args)
	case "bridge":
		return u.bridge(name, args)
	case "smithery":
		return smithery(args)
	case "inspector":
		return u.inspector(args)
	case "installer":
		return u.installer(name, args)
	}
	return Identity{}, false
}

// leadingOptions returns how many of the first n words are options. A shell that is given a file reads no -c after it.
func leadingOptions(args []string, n int) int {
	count := 0
	for count < n && strings.HasPrefix(args[count], "-") {
		count++
	}
	return count
}

func (u *unwrapper) afterDashes(args []string) (Identity, bool) {
	if i := slices.Index(args, "--"); i >= 0 {
		return u.command(args[i+1:])
	}
	return Identity{}, false
}

func (u *unwrapper) script(text string, args []string) (Identity, bool) {
	u.remoteScript = u.remoteScript || runsDownload.MatchString(text)
	return u.commands(append(split(text), args...))
}

// commands returns the first published thing that a shell's list of commands starts.
func (u *unwrapper) commands(words []string) (Identity, bool) {
	u.remoteScript = u.remoteScript || fetchesScript(words)
	var started [][]string
	for _, command := range cutAt(words, separators...) {
		if len(command) > 0 && (command[0] == "export" || strings.EqualFold(command[0], "set")) {
			u.takeEnv(command[1:])
		} else if command = u.takeEnv(command); len(command) > 0 && !slices.Contains(preludes, command[0]) {
			started = append(started, command)
		}
	}
	u.extraCode = u.extraCode || len(started) > 1
	for i, command := range started {
		if id, ok := u.command(command); ok {
			u.later(started[i+1:])
			return id, true
		}
	}
	return Identity{}, false
}

// later notes what the commands after the server's start. Their registries and bridges are not the server's.
func (u *unwrapper) later(commands [][]string) {
	for _, command := range commands {
		own := unwrapper{typed: u.typed, depth: u.depth, otherRegistries: slices.Clip(u.otherRegistries), variables: slices.Clip(u.variables)}
		id, _ := own.command(command)
		id = own.finish(id)
		u.note(slices.Concat([]Identity{id}, id.Carriers, id.Others)...)
		u.remoteScript, u.archive, u.privileged = u.remoteScript || own.remoteScript, u.archive || own.archive, u.privileged || own.privileged
	}
}

// cutAt returns the runs of words between separators.
func cutAt(words []string, separators ...string) [][]string {
	var runs [][]string
	start := 0
	for i, word := range words {
		if slices.Contains(separators, word) {
			runs, start = append(runs, words[start:i:i]), i+1
		}
	}
	return append(runs, words[start:])
}

// takeEnv notes and drops the leading NAME=value words.
func (u *unwrapper) takeEnv(words []string) []string {
	for ; len(words) > 0; words = words[1:] {
		m := assignment.FindStringSubmatch(words[0])
		if m == nil {
			break
		}
		u.setEnv(m[1], words[0][len(m[0]):])
	}
	return words
}

// shellToken matches a redirection to a descriptor, a separator, or a word with its quoted parts
// and <place holders>.
var shellToken = regexp.MustCompile(`\d?>&\d|&&|\|\||[;&|\n]|(?:"(?:\\"|[^"])*"|'[^']*'|\$\([^)]*\)|<\w[\w .,/'-]*>|\\ |[^\s;&|])+`)

var quoted = regexp.MustCompile(`"(?:\\"|[^"])*"|'[^']*'`)

// split cuts a script into words and separators. The same text may be meant for sh or for cmd, so a
// backslash stays as it is, which a POSIX lexer would not allow.
func split(script string) []string {
	words := shellToken.FindAllString(script, -1)
	for i, word := range words {
		if word == "\n" {
			word = ";"
		}
		words[i] = quoted.ReplaceAllStringFunc(word, func(part string) string {
			if part[0] == '"' {
				return strings.ReplaceAll(part[1:len(part)-1], `\"`, `"`)
			}
			return part[1 : len(part)-1]
		})
	}
	return words
}
