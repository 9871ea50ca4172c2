package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

const (
	maxSegment  = 100
	maxSegments = 3
	// A name that ends like a hashed slug is hashed itself, so that it cannot take the slug of another.
	hashMark = "--"
)

var (
	safeSegment = regexp.MustCompile(`^[a-z0-9]([a-z0-9._-]*[a-z0-9_-])?$`)
	unsafeRun   = regexp.MustCompile(`[^a-z0-9._]+`)
	// A folder must not be named like a record, like a file of a server's page, or like a Windows device.
	reservedSegment = regexp.MustCompile(`^(index\.html|evidence\.json|badge\.svg|(con|prn|aux|nul|com\d|lpt\d)(\..*)?)$|\.json$`)
	hashedSlug      = regexp.MustCompile(hashMark + `[0-9a-f]{12}$`)
)

// Slug returns the path of a server's record and page. It depends on the name alone: the name itself
// when that is safe lower-case ASCII, else a cleaned form with a hash, so that no two names collide.
func Slug(name string) string {
	segments := strings.SplitN(name, "/", maxSegments)
	safe := !hashedSlug.MatchString(name)
	for i, segment := range segments {
		if len(segment) <= maxSegment && safeSegment.MatchString(segment) && !reservedSegment.MatchString(segment) {
			continue
		}
		safe = false
		segments[i] = cleanSegment(segment)
	}
	if safe {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return strings.Join(segments, "/") + hashMark + hex.EncodeToString(sum[:6])
}

func cleanSegment(segment string) string {
	clean := unsafeRun.ReplaceAllString(strings.ToLower(segment), "-")
	clean = strings.Trim(clean[:min(len(clean), maxSegment)], "._-")
	if clean == "" || reservedSegment.MatchString(clean) {
		return "x" + strings.ReplaceAll(clean, ".", "-")
	}
	return clean
}
