package safetext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

// WriteJSON writes a value as JSON with every control and invisible character escaped, so that it is
// safe on a terminal too. With an empty indent it is one line.
func WriteJSON[T any](w io.Writer, value T, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var out []byte
	data, copied := text.Bytes(), 0
	for i := 0; i < len(data); i++ {
		if c := data[i]; c == '\n' || c >= ' ' && c <= '~' {
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 {
			out, copied = utf8.AppendRune(append(out, data[copied:i]...), r), i+size
		} else if invisible(r) {
			out, copied = append(out, data[copied:i]...), i+size
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		}
		i += size - 1
	}
	if out != nil {
		data = append(out, data[copied:]...)
	}
	_, err := w.Write(data)
	return err
}
