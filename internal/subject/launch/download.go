package launch

import (
	"regexp"
	"slices"
	"strings"
)

var (
	downloaders   = strings.Fields("curl wget irm iwr invoke-restmethod invoke-webrequest")
	scriptRunners = strings.Fields("sh bash zsh dash fish source . python node bun perl ruby php pwsh powershell iex invoke-expression")
	// runsDownload matches a download whose output is itself run, and not one that only fills in a value.
	runsDownload = regexp.MustCompile(`(?i)(^|[;&|]|\b(sh|bash|zsh|eval|source|python3?|node|iex|invoke-expression)( +-\w+)*)\s*["']?` +
		`([$<]?\(+|` + "`" + `)\s*(curl|wget|irm|iwr|invoke-restmethod|invoke-webrequest|new-object +(system\.)?net\.webclient)\b`)
)

// fetchesScript reports whether a shell's words pipe a download into an interpreter, or run a file that they downloaded.
func fetchesScript(words []string) bool {
	files := map[string]bool{}
	for _, pipeline := range cutAt(words, "&&", "||", ";", "&") {
		piped := false
		for _, command := range cutAt(pipeline, "|") {
			start := slices.IndexFunc(command, func(word string) bool {
				return word != "sudo" && word != "env" && word != "exec" && !isOption(word) && !assignment.MatchString(word)
			})
			switch {
			case start < 0:
			case slices.Contains(downloaders, program(command[start])):
				piped = true
				for _, word := range command[start+1:] {
					files[base(word)] = true
				}
			default:
				if file := fileRun(command[start:]); file == "" && piped || file != "" && files[base(file)] {
					return true
				}
			}
		}
	}
	return false
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// fileRun returns the file that a command runs, or "" for an interpreter that runs its input.
func fileRun(command []string) string {
	if !slices.Contains(scriptRunners, launcher(command[0])) {
		return command[0]
	}
	for _, word := range command[1:] {
		if word == "-" || word == "-s" {
			break
		} else if !isOption(word) {
			return word
		}
	}
	return ""
}
