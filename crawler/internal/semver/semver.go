// Package semver orders versions loosely, since those of listings and of PyPI follow no one scheme.
// It picks the newer of two listings and the next fix; whether an advisory applies is for OSV to say.
package semver

import (
	"cmp"
	"regexp"
	"strconv"
)

var releaseNumbers = regexp.MustCompile(`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:\.(\d+))?(.*)$`)

// Compare orders two versions by their numbers, and then by what follows as text.
func Compare(a, b string) int {
	pa, pb := releaseNumbers.FindStringSubmatch(a), releaseNumbers.FindStringSubmatch(b)
	if pa == nil || pb == nil {
		return cmp.Compare(a, b)
	}
	for i := 1; i <= 4; i++ {
		na, _ := strconv.Atoi(pa[i]) // a missing part is 0
		nb, _ := strconv.Atoi(pb[i])
		if na != nb {
			return cmp.Compare(na, nb)
		}
	}
	// A release follows its pre-releases.
	return cmp.Compare(cmp.Or(pa[5], "~"), cmp.Or(pb[5], "~"))
}
