package list

import (
	"slices"
	"testing"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/wording"
)

func TestEveryEcosystemHasADriverAndWording(t *testing.T) {
	for _, e := range ecosystem.All() {
		if !slices.ContainsFunc(Drivers, func(d registry.Driver) bool { return d.Ecosystem == e }) {
			t.Errorf("%s has no driver", e.Kind)
		}
		for _, key := range []string{"service." + e.Kind + ".name", "pending." + e.Kind + "_unavailable", "site.kind_" + e.Kind} {
			if wording.In("en")[key] == "" {
				t.Errorf("no wording for %s", key)
			}
		}
	}
}
