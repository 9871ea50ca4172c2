package js

import "bytes"

// blank overwrites text with spaces and keeps its line breaks.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// blankVendored blanks the dependencies in a bundle that labels its parts, as esbuild, Bun and Rolldown do,
// and reports whether it found any.
// A part ends at the next label. The last part stays, so that a stray comment cannot hide the rest of a file.
func blankVendored(src []byte) bool {
	found, vendored := false, false
	start, offset := 0, 0
	for line := range bytes.Lines(src) {
		if label, ok := partLabel(line); ok || bytes.HasPrefix(line, []byte("//#endregion")) {
			if vendored {
				blank(src[start:offset])
				found = true
			}
			start, vendored = offset, ok && bytes.Contains(label, []byte("node_modules/"))
		}
		offset += len(line)
	}
	return found
}

func partLabel(line []byte) ([]byte, bool) {
	label, ok := bytes.CutPrefix(line, []byte("// "))
	if !ok {
		return bytes.CutPrefix(line, []byte("//#region "))
	}
	label = bytes.TrimSpace(label)
	for _, ending := range []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".json"} {
		if bytes.HasSuffix(label, []byte(ending)) {
			return label, !bytes.Contains(label, []byte(" ")) && !bytes.Contains(label, []byte("://"))
		}
	}
	return nil, false
}
