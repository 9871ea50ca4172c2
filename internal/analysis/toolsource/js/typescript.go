package js

import (
	"encoding/json"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/budget"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/ir"
)

// ParseTypeScript is Parse for TypeScript, with the lines of the original. The compiler's time cannot be bounded,
// so it is for a user's own files and not for strangers' archives.
func ParseTypeScript(src []byte, jsx bool, steps *budget.Budget) (*ir.Node, error) {
	if trial := *steps; !trial.Within(func() { prepare(writable(src), &trial) }) {
		return nil, ir.ErrTooComplex
	}
	options := api.TransformOptions{
		Loader: api.LoaderTS, Target: api.ES2022, Charset: api.CharsetUTF8, LogLevel: api.LogLevelSilent,
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		TsconfigRaw: `{"compilerOptions": {"experimentalDecorators": true, "useDefineForClassFields": false}}`,
	}
	if jsx {
		options.Loader = api.LoaderTSX
	}
	result := api.Transform(string(src), options)
	var sourceMap struct{ Mappings string }
	if len(result.Errors) > 0 || json.Unmarshal(result.Map, &sourceMap) != nil {
		return nil, errSyntax
	}
	return parseMapped(result.Code, originalLines(sourceMap.Mappings), steps)
}

// originalLines gives, for each generated line of a source map, the original line of its first segment
// that is not carried over from the line above.
func originalLines(mappings string) []int {
	const lineField = 2
	var lines []int
	current := 1
	for generated := range strings.SplitSeq(mappings, ";") {
		above, chosen := current, current
		for segment := range strings.SplitSeq(generated, ",") {
			if fields := decodeVLQ(segment); len(fields) > lineField {
				current += fields[lineField]
			}
			if chosen == above {
				chosen = current
			}
		}
		lines = append(lines, chosen)
	}
	return lines
}

func decodeVLQ(segment string) []int {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	var fields []int
	value, shift := 0, 0
	for _, c := range segment {
		digit := strings.IndexRune(digits, c)
		value |= (digit & 31) << shift
		if shift += 5; digit&32 == 0 {
			fields = append(fields, (value>>1)*(1-2*(value&1)))
			value, shift = 0, 0
		}
	}
	return fields
}
