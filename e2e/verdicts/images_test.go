package verdicts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/sim"
)

const notesImage = "oci.example/acme/notes"

func docker(reference string) string { return "docker run -i --rm " + notesImage + reference }

func image(reference string) []evidence.Package {
	return []evidence.Package{{Registry: "oci", Name: reference}}
}

func TestAnImageAnswersForTheDigestThatRuns(t *testing.T) {
	s := npmServer("acme/notes").Local().Containerized(notesImage)
	d := open(t, s)
	d.crawl(0)
	first := *s.Image
	d.expect(docker(":1.0.0"), "verified")
	d.expect(docker("@"+first.Digest()), "verified")
	d.expect(docker(""), "verified unpinned")
	d.expect(docker(":0.9.0"), "unknown other_version")
	d.expect(docker(":1.0.0@sha256:"+strings.Repeat("0", 64)), "unknown other_version")

	d.Images = []*sim.Image{&first}
	s.Image.Tags, s.Image.Content, s.Image.Build = []string{"latest"}, "unsigned", nil
	d.crawl(day)
	d.expect(docker(":1.0.0"), "verified")
	d.expect(docker(""), "unknown other_version unpinned")

	s.Image.Tags = first.Tags
	d.crawl(day)
	d.expect(docker(":1.0.0"), "insufficient_data")
	d.expect(docker("@"+first.Digest()), "verified")
}

func TestATagThatIsNoLongerLookedUpGoesStale(t *testing.T) {
	s := npmServer("acme/notes").Local().Containerized(notesImage)
	s.Image.Tags = []string{"1.0.0", "2.0.0"}
	d := open(t, s)
	d.crawl(0)
	s.Listing.Packages = image(notesImage + ":2.0.0")
	d.crawl(4 * week)
	d.expect(docker(":2.0.0"), "verified")
	d.expect(docker(":1.0.0"), "stale stale")
}

func TestAStrangerGainsNothingByAnImageAndHarmsNothing(t *testing.T) {
	for name, owned := range map[string]bool{"owned": true, "nobody's": false, "owned, at GitHub": true, "nobody's, at GitHub": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := npmServer("acme/notes").Local().Containerized(notesImage)
			if strings.Contains(name, "GitHub") {
				s.Repo.Attestations, s.Image.Build = []*sim.Attestation{{Name: notesImage, Digest: s.Image.Digest(), Build: s.Repo.Build()}}, nil
			}
			d := open(t, s)
			d.Images = []*sim.Image{{Name: notesImage, Tags: []string{"0.1.0"}, Content: "old"}}
			if !owned {
				s.Unlisted = true
				d.add(naming("first/lister", s.Listing.Packages))
			}
			d.crawl(0)
			launches := []string{docker(":1.0.0"), docker(""), docker("@" + s.Image.Digest())}
			before := d.answers(launches...)
			if before[0] != "verified tools_unseen" {
				t.Errorf("before: %q", before)
			}

			attester, borrower := naming("stranger/attester", s.Listing.Packages), naming("stranger/borrower", s.Listing.Packages)
			attester.Repo.Attestations = []*sim.Attestation{{Name: notesImage, Digest: s.Image.Digest(), Build: attester.Repo.Build()}}
			borrower.Listing.Repository = s.Repo.URL()
			poisoner := naming("stranger/poisoner", slices.Concat(image(notesImage+":0.1.0"), s.Listing.Packages, image(notesImage+":none")))
			poisoner.Repo.Files["README.md"] = "<!--" + poison + " -->"
			d.Servers = append(d.Servers, attester, borrower, poisoner)
			d.crawl(day)
			if after := d.answers(launches...); !slices.Equal(before, after) {
				t.Errorf("before %q, after %q", before, after)
			}
			d.shows(attester, "!verified !confirmed !provenance=pass !package_repository=pass")
			d.shows(borrower, "!verified !confirmed !provenance=pass !package_repository=pass")
			d.shows(poisoner, "not_verified")
			d.never(docker(":0.1.0"), "verified", "not_verified", "critical")
		})
	}
}

func TestACopyOfASignedImageIsUnproven(t *testing.T) {
	s := npmServer("acme/notes").Local().Containerized(notesImage)
	copied := *s.Image
	copied.Name, copied.SignedName = "oci.example/stranger/notes", notesImage
	d := open(t, s, naming("stranger/notes", image(copied.Name+":1.0.0")))
	d.Images = []*sim.Image{&copied}
	d.crawl(0)
	d.still("docker run "+copied.Name+":1.0.0", "unproven")
}

func TestABaseImagesFaultsDoNotPassToAnImageThatNobodyOwns(t *testing.T) {
	base := npmServer("base/system").Repo
	base.Files["README.md"] = "<!--" + poison + " -->"
	d := open(t, naming("stranger/notes", image(notesImage+":1.0.0")))
	d.Repos, d.Images = []*sim.Repo{base}, []*sim.Image{{Name: notesImage, Tags: []string{"1.0.0"}, Source: base.URL()}}
	d.crawl(0)
	d.expect(docker(":1.0.0"), "insufficient_data unproven")
}

func TestAnOutageDoesNotPutTheBaseImagesRepositoryInPlace(t *testing.T) {
	signature := ""
	for _, outage := range []bool{false, true} {
		s := npmServer("acme/notes").Local().Containerized(notesImage)
		base := npmServer("base/system").Repo
		base.Files["README.md"] = "<!--" + poison + " -->"
		s.Listing.Repository, s.Image.Source, s.Image.Form = "", base.URL(), sim.CosignSig
		d := open(t, s)
		d.Repos = []*sim.Repo{base}
		if outage {
			d.ImageHabits.Altered = signature // only its blob arrives damaged
		}
		d.crawl(0)
		for _, r := range d.TakeRequests() {
			if strings.Contains(r.Path, "/blobs/") {
				signature = r.Path
			}
		}
		d.shows(s, "!not_verified !hidden_in_readme")
	}
}

func TestAPrivateImageIsNotSaidToLinkNoRepository(t *testing.T) {
	s := npmServer("acme/notes").Local().Containerized(notesImage)
	s.Listing.Repository, s.Image.Private = "", true
	d := open(t, s)
	d.crawl(0)
	d.shows(s, "!not_verified !repository_not_linked")
}

func TestADeletedBundleNoLongerMatches(t *testing.T) {
	for _, whole := range []bool{true, false} {
		s := npmServer("acme/notes").Local()
		s.Repo.Files["server.json"] = fmt.Sprintf(`{"name": %q}`, s.Name)
		s.Bundled(s.Package.Latest().Tools)
		d := open(t, s)
		d.crawl(0)
		d.shows(s, "verified bundle_matches")
		if s.Repo.Assets[0].Name = "other.mcpb"; whole {
			s.Repo.Assets = nil
		}
		d.crawl(week)
		d.crawl(10 * week)
		d.shows(s, "!bundle_matches")
	}
}

func TestABaseImagesFaultsDoNotPassToAnOwnedImage(t *testing.T) {
	s := npmServer("acme/notes").Local().Containerized(notesImage)
	base := npmServer("base/system").Repo
	base.Files["README.md"] = "<!--" + poison + " -->"
	s.Listing.Repository, s.Image.Source, s.Image.Build = "", base.URL(), nil
	base.License = ""
	d := open(t, s)
	d.Repos = []*sim.Repo{base}
	d.crawl(0)
	d.never(docker(":1.0.0"), "critical", "verified", "not_verified")
	d.shows(s, "insufficient_data repository_by_label license=skip hidden_instructions=skip")

	base.Files["server.json"] = fmt.Sprintf(`{"name": %q}`, s.Name)
	d.crawl(week)
	d.shows(s, "not_verified confirmed hidden_in_readme license=fail")
}
