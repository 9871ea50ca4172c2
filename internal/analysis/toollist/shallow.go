package toollist

import "bytes"

// maxDepth is far past any real schema, and well short of the depth at which decoders refuse a document.
const maxDepth = 100

// Shallow turns each part of a JSON text that nests too deeply into a flat array of its keys and strings,
// so that one tool can neither make a list undecodable nor a record unreadable. Offsets and lines are kept,
// and data is not changed.
func Shallow(data []byte) []byte {
	flat, copied, level := data, false, 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = stringEnd(data, i)
		case '}', ']':
			level--
		case '{', '[':
			if level < maxDepth {
				level++
				continue
			}
			if !copied {
				flat, copied = bytes.Clone(data), true
			}
			i += flatten(flat[i:])
		}
	}
	return flat
}

// flatten rewrites in place the array or object that text begins with, and returns the index of its end.
func flatten(text []byte) int {
	text[0] = '['
	level, afterString := 1, 0
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '"':
			if afterString > 0 && afterString < i {
				text[afterString] = ','
			}
			i, afterString = stringEnd(text, i), -1
			continue
		case '\n':
			continue
		case '{', '[':
			level++
		case '}', ']':
			if level--; level == 0 {
				text[i] = ']'
				return i
			}
		}
		text[i] = ' '
		if afterString < 0 {
			afterString = i
		}
	}
	return len(text)
}

// stringEnd returns the index of the quote that closes the string opened at start.
func stringEnd(text []byte, start int) int {
	for end := start; ; {
		n := bytes.IndexByte(text[end+1:], '"')
		if n < 0 {
			return len(text)
		}
		end += 1 + n
		escapes := 0
		for text[end-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			return end
		}
	}
}
