package verdicts

import (
	"context"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/audit"
	"github.com/mcpassay/mcpassay/crawler"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

// What a live audit says of a server, a site says too once the audit's listings are crawled.
func TestWhatTheSiteDoesNotKnow(t *testing.T) {
	listed, sound, bad := npmServer("acme/notes").Local(), npmServer("bob/ledger"), npmServer("eve/mail")
	image := npmServer("dock/deploys").Local().Containerized("images.example/dock/deploys")
	old := *listed.Package.Latest()
	old.Version, old.Tools, old.Build = "0.9.0", poisoned(old.Tools), nil
	listed.Package.Releases = append([]*sim.Release{&old}, listed.Package.Releases...)
	bad.Endpoint.Tools = poisoned(bad.Endpoint.Tools)
	sound.Unlisted, bad.Unlisted, image.Unlisted = true, true, true
	d := open(t, listed, sound, bad, image)
	d.crawl(0)

	var listings strings.Builder
	want := map[string]evidence.Verdict{
		run(listed, "0.9.0"): evidence.VerdictNotVerified, run(sound, ""): evidence.VerdictVerified,
		address(sound) + "?key=PLANTED": evidence.VerdictInsufficientData, address(bad): evidence.VerdictNotVerified,
		"docker run " + image.Listing.Packages[0].Name: evidence.VerdictVerified,
	}
	o := audit.Options{Evidence: d.built(), Now: d.options.Now, Live: func(ctx context.Context, target string) (*evidence.Record, error) {
		return crawler.Check(ctx, d.options, target)
	}}
	for launch, verdict := range want {
		report, err := audit.Ask(t.Context(), o, launch)
		d.must(err)
		if s := report.Servers[0]; s.Verdict != verdict || !s.Live || s.Fails() != (verdict == evidence.VerdictNotVerified) {
			t.Errorf("%s: %+v %v", launch, s, report.Unchecked)
		}
		d.must(report.WriteListings(&listings))
	}
	if strings.Contains(listings.String(), "PLANTED") {
		t.Error(listings.String())
	}
	d.options.Config.Listings.Files = []string{d.write("in-use.toml", listings.String())}
	d.crawl(day)
	for launch, verdict := range want {
		d.still(launch, string(verdict))
	}
}
