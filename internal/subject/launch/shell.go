package launch

import (
	"regexp"
	"slices"
	"strings"
)

var (
	envOptions = newOptions("-i --ignore-environment", "-u --unset -C --chdir")
	wslOptions = newOptions("-e --exec", "-d --distribution -u --user --cd --shell-type")
	// scriptOption matches the option after which a shell takes its commands.
	scriptOption = regexp.MustCompile(`(?i)^(/[ck]|-[eilux]*c[eilux]*|-command)$`)
	assignment   = regexp.MustCompile(`^(?:\$env:)?([A-Za-z_]\w*)=`)
	// preludes are the shell commands that only prepare for the server.
	preludes   = strings.Fields("cd pushd source . nvm chcp unset true")
	separators = []string{"&&", "||", ";", "&", "|"}
)

// wrapper unwraps the programs that only start another, or relay to an address.
func (u *unwrapper) wrapper(name string, args []string) (Identity, bool) {
	switch name {
	case "sh", "bash", "zsh", "dash", "fish":
		// Words after the script are its parameters, not part of it.
		if i := slices.IndexFunc(args, scriptOption.MatchString); i == leadingOptions(args, i) && i+1 < len(args) {
			return u.script(args[i+1], nil)
		}
	case "cmd", "powershell", "pwsh":
		if i := slices.IndexFunc(args, scriptOption.MatchString); i >= 0 && i+1 < len(args) {
			if isCommandLine(args[i+1]) {
				return u.script(args[i+1], args[i+2:])
			}
			return u.commands(args[i+1:])
		}
	case "env", "cross-env", "exec", "call", "nohup", "sudo":
		_, rest := envOptions.parse(args)
		return u.command(u.takeEnv(rest))
	case "wsl":
		_, rest := wslOptions.parse(args)
		return u.command(rest)
	case "op", "doppler", "infisical", "dotenv", "dotenv-cli", "dotenvx", "mise", "aws-vault":
		return u.afterDashes(args)
	case "mcp-remote", "mcp-proxy", "supergateway":
		return u.bridge(name, args)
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

// beforeAddress holds the options of bridges that the server's address may follow.
var beforeAddress = strings.Fields("--sse --streamableHttp --allow-http --debug --silent --enable-proxy --stateless --")

// bridge unwraps a program that carries one transport over another.
func (u *unwrapper) bridge(name string, args []string) (Identity, bool) {
	for i, arg := range args {
		isValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !slices.Contains(beforeAddress, args[i-1])
		switch {
		case arg == "--stdio" && i+1 < len(args):
			return u.script(args[i+1], nil)
		case arg == "--" && name != "mcp-remote":
			return u.command(args[i+1:])
		case webScheme.MatchString(arg) && !isValue:
			return URL(arg), true
		}
	}
	// The address may be a variable. The bridge's own verdict must not stand in for the server's.
	return URL(""), name == "mcp-remote"
}

func (u *unwrapper) script(text string, args []string) (Identity, bool) {
	return u.commands(append(split(text), args...))
}

// commands returns the first published thing that a shell's list of commands starts.
func (u *unwrapper) commands(words []string) (Identity, bool) {
	var started [][]string
	for len(words) > 0 {
		end := slices.IndexFunc(words, func(word string) bool { return slices.Contains(separators, word) })
		if end < 0 {
			end = len(words)
		}
		command := words[:end]
		words = words[min(end+1, len(words)):]
		if len(command) > 0 && (command[0] == "export" || strings.EqualFold(command[0], "set")) {
			u.takeEnv(command[1:])
		} else if command = u.takeEnv(command); len(command) > 0 && !slices.Contains(preludes, command[0]) {
			started = append(started, command)
		}
	}
	u.extraCode = u.extraCode || len(started) > 1
	for _, command := range started {
		if id, ok := u.command(command); ok {
			return id, true
		}
	}
	return Identity{}, false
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

// shellToken matches a redirection to a descriptor, a separator, or a word with its quoted parts.
var shellToken = regexp.MustCompile(`\d?>&\d|&&|\|\||[;&|\n]|(?:"(?:\\"|[^"])*"|'[^']*'|\$\([^)]*\)|\\ |[^\s;&|])+`)

var quoted = regexp.MustCompile(`"((?:\\"|[^"])*)"|'([^']*)'`)

// split cuts a script into words and separators. The same text may be meant for sh or for cmd, so a
// backslash stays as it is, which a POSIX lexer would not allow.
func split(script string) []string {
	words := shellToken.FindAllString(script, -1)
	for i, word := range words {
		if word == "\n" {
			word = ";"
		}
		words[i] = quoted.ReplaceAllString(word, "$1$2")
	}
	return words
}
