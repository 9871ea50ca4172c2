package registry

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"strings"
)

// Matches reports whether data has the file's digest.
func (f File) Matches(data []byte) bool {
	switch algorithm, sum, _ := strings.Cut(f.Digest, ":"); algorithm {
	case "sha512":
		return sum == fmt.Sprintf("%x", sha512.Sum512(data))
	case "sha256":
		return sum == fmt.Sprintf("%x", sha256.Sum256(data))
	default:
		return sum == fmt.Sprintf("%x", sha1.Sum(data))
	}
}
