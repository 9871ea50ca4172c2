package clients

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const blockComment = `/\*[^*]*\*+(?:[^/*][^*]*\*+)*/`

var (
	fence     = regexp.MustCompile("(?m)^[ \t]*(```|~~~)[`~]*[\\w-]*|(```|~~~)[ \t]*$")
	jsonStart = regexp.MustCompile(`^(\s*(#.*\n|//.*\n|` + blockComment + `|\.\.\.,?))*\s*(\{|\[\s*\{|("[^"\n]*"\s*:))`)
	tomlLine  = regexp.MustCompile(`(?m)^[ \t]*(\[\[?[\w."' -]+\]\]?\s*(#.*)?$|\[+mcp_servers|(command|url) +=|mcp_servers[.\s=])`)
	yamlLine  = regexp.MustCompile(`(?m)^[ \t]*(- +)?(mcpServers|mcp_servers|extensions|command|cmd|url|uri):(\s|$)`)
	// nextDocument matches the end of a document that another follows.
	nextDocument = regexp.MustCompile(`(?m)^\}((?:\s|//.*)*^\{)`)
	// leftOut matches a string or a comment, which stay, or what a manual puts where it leaves something out.
	leftOut = regexp.MustCompile(`"(?:\\.|[^"\\\n])*"|//.*|` + blockComment + `|(?:\.\.\.|…)[\w .]*,?|#.*`)
)

// plain drops what a web page or Markdown adds.
func plain(text []byte) []byte {
	return fence.ReplaceAll(bytes.ReplaceAll(text, []byte("\u00a0"), []byte(" ")), nil)
}

func formatOf(text []byte) string {
	switch {
	case jsonStart.Match(text):
		return formatJSON
	case tomlLine.Match(text):
		return formatTOML
	case yamlLine.Match(text):
		return formatYAML
	}
	return ""
}

// IsConfig tells a pasted config, or a part of one, from a command or an address.
func IsConfig(text string) bool {
	data, err := textfile.Normalize("", []byte(text))
	return err == nil && formatOf(plain(data)) != ""
}

// Parse is [Read] for a text with no file, which errors call name: JSON, TOML or YAML, whole or as manuals
// show it, in a fence, without its outer braces or as one server alone. It opens no file that the text names.
func Parse(name string, data []byte) ([]Server, []error) {
	if len(data) > maxBytes {
		return nil, []error{fmt.Errorf("%s: larger than the limit of %d bytes", name, maxBytes)}
	}
	data, err := textfile.Normalize(name, data)
	if err != nil {
		return nil, []error{err}
	}
	data = plain(data)
	format := cmp.Or(formatOf(data), formatJSON)
	if format == formatJSON {
		data = wholeJSON(data)
	}
	r := reader{path: name, pasted: true}
	return r.read(format, data)
}

// wholeJSON completes a fragment. Every line keeps its place.
func wholeJSON(data []byte) []byte {
	data = leftOut.ReplaceAllFunc(data, func(part []byte) []byte {
		if part[0] == '"' || part[0] == '/' {
			return part
		}
		return bytes.Repeat([]byte(" "), len(part))
	})
	if m := jsonStart.FindSubmatch(data); m != nil && m[4] != nil {
		return slices.Concat([]byte("{"), data, []byte("\n}"))
	}
	if nextDocument.Match(data) {
		return slices.Concat([]byte("["), nextDocument.ReplaceAll(data, []byte("},$1")), []byte("\n]"))
	}
	return bytes.TrimRight(data, ", \t\n")
}
