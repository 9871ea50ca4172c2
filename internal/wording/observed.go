package wording

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

var observedKeys = sync.OnceValue(func() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(In("en"))), func(key string) bool { return !strings.HasPrefix(key, "observed.") })
})

// observed translates what came back from an endpoint, which a record holds as statuses and phrases of our English.
func (c Catalog) observed(text string) string {
	for _, key := range observedKeys() {
		text = strings.ReplaceAll(text, In("en")[key], c[key])
	}
	return text
}
