package crawler

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/sharedtest"
	"github.com/mcpassay/mcpassay/internal/sim"
	"github.com/mcpassay/mcpassay/internal/sim/mcpsim"
	"github.com/mcpassay/mcpassay/internal/sim/sigsim"
)

func imageServer(name string) *sim.Server {
	return npmServer(name).Local().Containerized("oci.example/" + name)
}

func elsewhere(w *sim.World) *sim.Repo {
	w.Repos = append(w.Repos, &sim.Repo{Path: "other_example/base", Committed: start})
	return w.Repos[len(w.Repos)-1]
}

// attestAtGitHub moves an image's provenance from its registry to GitHub.
func attestAtGitHub(s *sim.Server) *sim.Attestation {
	s.Repo.Attestations = []*sim.Attestation{{Name: s.Image.Name, Digest: s.Image.Digest(), Build: s.Image.Build}}
	s.Image.Build = nil
	return s.Repo.Attestations[0]
}

func counting(requests []sim.Request, path string) int {
	return len(slices.DeleteFunc(slices.Clone(requests), func(r sim.Request) bool { return r.Method != http.MethodGet || !strings.Contains(r.Path, path) }))
}

type artifactCase struct {
	name   string
	change func(*sim.World, *sim.Server)
	want   string
}

// runArtifactCases also requires that an unchanged world gives the same checks a week later.
func runArtifactCases(t *testing.T, server func(string) *sim.Server, cases []artifactCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := server("acme/notes")
			world := &sim.World{Servers: []*sim.Server{s}}
			c.change(world, s)
			d := openWorld(t, world)
			d.crawlAfter(0)
			d.expect(s, "results=1 "+c.want)
			for _, elapsed := range []time.Duration{day, weekly} {
				d.Now = d.Now.Add(elapsed) // crawlAfter would sign everything again
				d.crawlWith(Scope{})
			}
			if r := d.record(s); len(r.Results) != 2 || !reflect.DeepEqual(r.Results[0].Checks, r.Results[1].Checks) {
				t.Errorf("not steady: %+v", r.Results)
			}
		})
	}
}

func TestImages(t *testing.T) {
	form := func(f sim.SignatureForm, tampered bool) func(*sim.World, *sim.Server) {
		return func(_ *sim.World, s *sim.Server) { s.Image.Form, s.Image.Build.Tampered = f, tampered }
	}
	listed := func(name, version, baseURL string) func(*sim.World, *sim.Server) {
		return func(_ *sim.World, s *sim.Server) {
			s.Listing.Packages[0] = evidence.Package{Registry: "oci", Name: strings.Replace(name, "DIGEST", s.Image.Digest(), 1), Version: version, BaseURL: baseURL}
		}
	}
	habits := func(h sim.ImageHabits) func(*sim.World, *sim.Server) {
		return func(w *sim.World, _ *sim.Server) { w.ImageHabits = h }
	}
	const unread = "insufficient_data artifact_unread provenance=skip !confirmed"
	runArtifactCases(t, imageServer, []artifactCase{
		{"provenance among the referrers", form(sim.Referrer, false), "verified confirmed provenance_verified package_matches name_unexamined advisories=skip"},
		{"the referrers' tag", habits(sim.ImageHabits{NoReferrers: true}), "verified provenance_verified"},
		{"cosign's signature as a referrer", form(sim.SignatureReferrer, false), "verified confirmed provenance_signed"},
		{"cosign's attestation tag", form(sim.CosignAtt, false), "verified provenance_verified"},
		{"cosign's signature tag", form(sim.CosignSig, false), "verified confirmed provenance_signed"},
		{"a log entry with no time", func(_ *sim.World, s *sim.Server) { s.Image.Build.RekorV2 = true }, "provenance_verified"},
		{"a key", form(sim.CosignKey, false), "insufficient_data provenance_keyed"},
		{"only an SBOM", form(sim.SBOMReferrer, false), "insufficient_data oci_unsigned"},
		{"an altered bundle", form(sim.Referrer, true), "provenance_invalid provenance=fail"},
		{"an altered envelope", form(sim.CosignAtt, true), "provenance_invalid"},
		{"an altered signed document", form(sim.CosignSig, true), "provenance=skip !confirmed"},
		{"a person's signature", func(_ *sim.World, s *sim.Server) {
			s.Image.Form, s.Image.Build.Issuer = sim.CosignSig, "https://accounts.example"
		}, "provenance_unknown_issuer"},
		{"built elsewhere", func(w *sim.World, s *sim.Server) { s.Image.Build = elsewhere(w).Build() }, "provenance_other_repository contradicted"},
		{"signed elsewhere", func(w *sim.World, s *sim.Server) {
			s.Image.Form, s.Image.Build = sim.CosignSig, elsewhere(w).Build()
		}, "provenance_signed_elsewhere provenance=skip unconfirmed"},
		{"signed under its name on another registry", func(_ *sim.World, s *sim.Server) { s.Image.SignedName = "other.example/notes" }, "verified confirmed"},
		{"attested at GitHub", func(_ *sim.World, s *sim.Server) { attestAtGitHub(s) }, "verified confirmed provenance_verified"},
		{"attested at GitHub, in the reply", func(_ *sim.World, s *sim.Server) { attestAtGitHub(s).Inline = true }, "provenance_verified"},
		{"another's attestation at GitHub", func(w *sim.World, s *sim.Server) { attestAtGitHub(s).Build = elsewhere(w).Build() }, "provenance=skip unconfirmed"},

		{"a base image's label", func(w *sim.World, s *sim.Server) { s.Image.Source = elsewhere(w).URL() }, "verified confirmed image_other_repository"},
		{"no source label", func(_ *sim.World, s *sim.Server) { s.Image.Source = "" }, "verified image_names_no_repository"},
		{"no name label", func(_ *sim.World, s *sim.Server) { s.Image.Server = "" }, "insufficient_data oci_not_own unconfirmed"},
		{"only the image names a repository", func(_ *sim.World, s *sim.Server) { s.Listing.Repository = "" }, "verified repository_from_package"},
		{"nothing names a repository", func(_ *sim.World, s *sim.Server) {
			s.Listing.Repository, s.Image.Source, s.Image.Build = "", "", nil
		}, "repository_not_linked"},
		{"one platform", func(_ *sim.World, s *sim.Server) { s.Image.Single = true }, "verified"},
		{"no digest in the header", habits(sim.ImageHabits{NoDigest: true}), "verified"},

		{"by digest", listed("oci.example/acme/notes:gone@DIGEST", "", ""), "verified"},
		{"with no tag, in capitals", listed("oci.example/Acme/Notes", "", ""), "verified"},
		{"the tag as its version", listed("oci.example/acme/notes", "0.9", "https://oci.example"), "image_missing package_repository=skip"},
		{"on the default registry", func(w *sim.World, s *sim.Server) {
			s.Image.Name = "notes-example"
			listed("library/notes-example:1.0.0", "", "")(w, s)
		}, "verified confirmed"},
		{"another host as its base", listed("acme/notes:1.0.0", "", "https://oci.example"), "package_other_host"},
		{"no reference", listed("oci.example/acme/../notes:1.0.0", "", ""), "package_bad_name"},
		{"a private image", func(_ *sim.World, s *sim.Server) { s.Image.Private = true }, "insufficient_data image_private package_repository=skip"},
		{"too many", func(_ *sim.World, s *sim.Server) {
			for i := range 6 {
				s.Image.Tags = append(s.Image.Tags, fmt.Sprint(i))
				s.Listing.Packages = append(s.Listing.Packages, evidence.Package{Registry: "oci", Name: fmt.Sprint(s.Image.Name, ":", i)})
			}
		}, "insufficient_data artifact_crowded_out"},

		{"an altered manifest", habits(sim.ImageHabits{Altered: "/manifests/sha256:"}), unread},
		{"an altered config", habits(sim.ImageHabits{Altered: "/blobs/"}), unread},
		{"a token service without TLS", habits(sim.ImageHabits{Realm: "http://auth.oci.example/token"}), unread},
		{"unread, with no repository listed", func(w *sim.World, s *sim.Server) {
			w.ImageHabits.Pulls, s.Listing.Repository = new(0), ""
		}, unread + " repository_not_in_image image_labels_unread"},
	})
}

func TestGitHubsOwnServerIsVerified(t *testing.T) {
	const name = "io.github.github/github-mcp-server"
	rows := 0
	for _, row := range sharedtest.Lines[json.RawMessage](t, "corpus/listings.jsonl") {
		var listed struct {
			Server struct {
				Name     string
				Packages []struct{ Identifier string }
				Remotes  []struct{ URL string }
			}
		}
		if err := json.Unmarshal(row, &listed); err != nil || listed.Server.Name != name || len(listed.Server.Packages) == 0 {
			continue
		}
		rows++
		s := npmServer("acme/notes")
		s.Name, s.Repo.Path = name, "github/github-mcp-server"
		image, tag, _ := strings.Cut(listed.Server.Packages[0].Identifier, ":")
		world := &sim.World{Rows: []json.RawMessage{row}, Repos: []*sim.Repo{s.Repo}, Endpoints: map[string]*mcpsim.Endpoint{}, Images: []*sim.Image{
			{Name: image, Tags: []string{tag}, Server: name, Source: s.Repo.URL(), Build: s.Repo.Build(), Form: sim.CosignSig},
		}}
		for _, remote := range listed.Server.Remotes {
			world.Endpoints[remote.URL] = &mcpsim.Endpoint{Mode: mcpsim.SignIn}
		}
		world.ImageHabits.NoReferrers = true
		d := openWorld(t, world)
		d.crawlAfter(0)
		d.expect(s, "verified confirmed provenance_signed package_matches")
	}
	if rows == 0 {
		t.Error("the corpus has no such listing with an image")
	}
}

func TestAKnownDigestIsNotReadAgain(t *testing.T) {
	signed, attested, unsigned := imageServer("a/signed"), imageServer("b/attested"), imageServer("c/unsigned")
	attestAtGitHub(attested)
	unsigned.Image.Build = nil
	d := open(t, signed, attested, unsigned)
	d.crawlAfter(0)
	requests := d.TakeRequests()
	if got := counting(requests, "/attestations/"); got != 2 {
		t.Errorf("GitHub was asked for attestations %d times, want only for the two that the registry has none of", got)
	}
	for _, r := range requests {
		if r.HasToken && r.Service != facts.GitHub && r.Host != "oci.example" {
			t.Errorf("a token went to %s", r.Host)
		}
	}
	for _, elapsed := range []time.Duration{day, weekly} {
		d.crawlAfter(elapsed)
		requests = d.TakeRequests()
		if got := counting(requests, "/manifests/") + counting(requests, "/blobs/") + counting(requests, "/attestations/"); got != 0 {
			t.Errorf("%d things were fetched again", got)
		}
	}
	d.expect(attested, "verified weekly")

	unsigned.Image.Build = unsigned.Repo.Build()
	signed.Image.Content, signed.Image.Build = "another", nil
	d.crawlAfter(day)
	d.expect(signed, "changed insufficient_data oci_unsigned")
	if got := d.record(signed).Latest().Packages[0]; got.Version != signed.Image.Digest() || !got.NamesServer {
		t.Errorf("the result covers %+v", got)
	}
	d.crawlAfter(weekly)
	d.expect(unsigned, "verified")
}

func TestAQuotaLeavesNoServerPendingAndEveryImageIsReadInTime(t *testing.T) {
	var servers []*sim.Server
	for i := range 12 {
		servers = append(servers, imageServer(fmt.Sprintf("owner%d/server", i)))
	}
	world := &sim.World{Servers: servers}
	d := openWorld(t, world)
	for round := range 4 {
		world.ImageHabits.Pulls = new(10) // three images of three manifests
		d.crawlAfter(day)
		verified := 0
		for _, s := range servers {
			if r := d.record(s); r.Pending != nil {
				t.Errorf("%s is pending", s.Name)
			} else if r.Standing(d.Now) == evidence.VerdictVerified {
				verified++
			} else {
				d.expectOf(r, "insufficient_data artifact_unread image_labels_unread")
			}
		}
		if verified != 3*(round+1) {
			t.Fatalf("after %d days %d are verified", round+1, verified)
		}
	}

	s := servers[0]
	s.Image.Content, world.ImageHabits.Pulls = "another", new(0)
	d.crawlAfter(day)
	d.expect(s, "changed insufficient_data confirmed artifact_unread")
	for _, c := range d.record(s).Subjects {
		if c.Proof == "" {
			t.Errorf("the proof of %s was lost", c.Subject)
		}
	}
}

func TestAnUnreadImageGrantsNoMarkThatReadingRefuses(t *testing.T) {
	s := npmServer("acme/notes")
	s.Repo.Scorecard, s.Repo.License = 4, "SSPL-1.0"
	world := &sim.World{Servers: []*sim.Server{s}}
	d := openWorld(t, world)
	d.crawlAfter(0)
	d.expect(s, "verified")

	s.Image = &sim.Image{Name: "oci.example/acme/notes", Tags: []string{"1"}, Server: s.Name, Build: elsewhere(world).Build()}
	s.Listing.Packages, world.ImageHabits.Pulls = append(s.Listing.Packages, evidence.Package{Registry: "oci", Name: s.Image.Name + ":1"}), new(0)
	d.crawlAfter(day)
	d.expect(s, "insufficient_data artifact_unread")
	world.ImageHabits.Pulls = nil
	d.crawlAfter(day)
	d.expect(s, "not_verified provenance_other_repository")
}

func TestARegistrysOutageAccusesGrantsAndClearsNothing(t *testing.T) {
	for _, fault := range []sim.Fault{sim.TooMany, sim.ServerError, sim.Garbage, sim.EmptyObject, sim.Endless, sim.Silence, sim.ProxyPage} {
		t.Run(string(fault), func(t *testing.T) {
			t.Parallel()
			marked, forged, missing, improved, late := imageServer("a/marked"), imageServer("b/forged"), imageServer("c/missing"), imageServer("d/improved"), imageServer("e/late")
			forged.Image.Build.Tampered, improved.Repo.Scorecard, late.Unlisted = true, 0, true
			d := open(t, marked, forged, missing, improved, late)
			d.crawlAfter(0)
			missing.Image.Tags = []string{"latest"}
			d.crawlAfter(weekly)
			if d.SetFault(facts.Images, fault); fault == sim.Silence {
				d.Options.Network.Timeout = time.Second
			}
			improved.Repo.Scorecard, late.Unlisted = 8, false
			d.crawlAfter(weekly)
			d.expect(marked, "results=3 verified confirmed image_earlier")
			d.expect(forged, "results=3 provenance_invalid")
			d.expect(missing, "results=3 image_missing package_repository=fail")
			d.expect(improved, "results=3 insufficient_data")
			d.expect(late, "results=1 insufficient_data artifact_unread package_repository=skip")
			d.crawlAfter(facts.TagLasts)
			d.expect(marked, "insufficient_data")

			d.SetFault(facts.Images, sim.Healthy)
			d.Options.Network.Timeout = 0
			if d.crawlAfter(day); fault == sim.ProxyPage {
				d.crawlAfter(weekly) // a refusal is not tried again daily
			}
			for _, s := range []*sim.Server{marked, improved, late} {
				d.expect(s, "verified !image_earlier")
			}
		})
	}
}

func TestAFirstCrawlRationsItsRequestsForAttestations(t *testing.T) {
	var servers []*sim.Server
	for i := range 50 {
		servers = append(servers, imageServer(fmt.Sprintf("owner%d/server", i)))
		attestAtGitHub(servers[i]).Inline = true
	}
	d := open(t, servers...)
	for _, want := range []int{40, 10, 0} {
		d.crawlAfter(day)
		if got := counting(d.TakeRequests(), "/attestations/"); got != want {
			t.Errorf("%d requests, want %d", got, want)
		}
	}
	for _, s := range servers {
		d.expect(s, "verified")
	}
}

func TestCheckTakesAnImage(t *testing.T) {
	s := imageServer("acme/notes")
	attestAtGitHub(s)
	d := open(t, s)
	for target, want := range map[string]string{
		"oci:oci.example/acme/notes":                     "verified confirmed repository_from_package",
		"OCI:oci.example/acme/notes@" + s.Image.Digest(): "verified",
		"oci:oci.example/acme/notes:2":                   "image_missing repository_not_in_image",
	} {
		record, err := Check(t.Context(), d.Options, target)
		if err != nil {
			t.Fatal(err)
		}
		d.expectOf(record, want)
	}
	if _, err := Check(t.Context(), d.Options, "oci:no image"); !errors.Is(err, ErrInput) {
		t.Errorf("got %v", err)
	}
}

func TestARepositoryGainsOnlyByItsOwnImage(t *testing.T) {
	s, stranger := imageServer("acme/notes"), imageServer("stranger/notes")
	manifest := fmt.Sprintf(`{"name": %q, "packages": [{"registryType": "oci", "identifier": %q}]}`, s.Name, s.Listing.Packages[0].Name)
	s.Repo.Files["server.json"], stranger.Repo.Files["server.json"] = manifest, manifest
	d := open(t, s, stranger)
	for repo, want := range map[*sim.Repo]string{s.Repo: "verified confirmed", stranger.Repo: "insufficient_data contradicted"} {
		record, err := Check(t.Context(), d.Options, repo.URL())
		if err != nil {
			t.Fatal(err)
		}
		d.expectOf(record, want)
	}
}

func bundleServer(name string) *sim.Server {
	s := npmServer(name).Local()
	s.Repo.Files["server.json"] = fmt.Sprintf(`{"name": %q}`, s.Name)
	return s.Bundled(s.Package.Latest().Tools)
}

func TestBundles(t *testing.T) {
	replaced := func(noDigest bool) func(*sim.World, *sim.Server) {
		return func(_ *sim.World, s *sim.Server) {
			s.Repo.Assets[0].Content, s.Repo.Assets[0].NoDigest = []byte("another"), noDigest
		}
	}
	runArtifactCases(t, bundleServer, []artifactCase{
		{"attested", func(*sim.World, *sim.Server) {}, "verified confirmed bundle_matches provenance_verified advisories_unexamined"},
		{"not attested", func(_ *sim.World, s *sim.Server) { s.Repo.Attestations = nil }, "bundle_matches mcpb_unsigned"},
		{"only an immutable release", func(_ *sim.World, s *sim.Server) { s.Repo.Attestations[0].Predicate = sigsim.Release }, "mcpb_unsigned"},
		{"an altered attestation", func(_ *sim.World, s *sim.Server) { s.Repo.Attestations[0].Build.Tampered = true }, "provenance=skip"},
		{"an asset with no digest", func(_ *sim.World, s *sim.Server) { s.Repo.Assets[0].NoDigest = true }, "verified bundle_matches"},
		{"a replaced asset", replaced(false), "bundle_other_digest package_repository=fail provenance=skip"},
		{"a download that differs, and no word from GitHub", replaced(true), "bundle_unconfirmed provenance=skip"},
		{"no such release", func(_ *sim.World, s *sim.Server) { s.Repo.Assets = nil }, "bundle_unconfirmed provenance=skip"},
		{"no digest listed", func(_ *sim.World, s *sim.Server) { s.Listing.Packages[0].SHA256 = "" }, "bundle_unconfirmed provenance=skip"},
		{"another repository's", func(w *sim.World, s *sim.Server) {
			other := elsewhere(w)
			s.Listing.Repository, other.Attestations = other.URL(), []*sim.Attestation{{Digest: s.Repo.Assets[0].Digest(), Build: other.Build()}}
		}, "bundle_other_repository contradicted provenance=skip"},
		{"a stranger's listing of it", func(_ *sim.World, s *sim.Server) { s.Name = "example.stranger/notes" }, "insufficient_data mcpb_not_own unconfirmed"},
		{"an address that leaves the repository", func(_ *sim.World, s *sim.Server) {
			s.Listing.Packages[0].Name = s.Repo.URL() + "/releases/download/%2e%2e/x.mcpb"
		}, "package_other_kind"},
	})
}

func TestABundleIsAskedAboutOnceAndAReplacedOneIsNoticed(t *testing.T) {
	withAndWithoutToken(t, func(t *testing.T, token string) {
		s := bundleServer("acme/notes")
		d := open(t, s)
		d.Token = token
		for _, want := range [][2]int{{1, 0}, {0, 1}} {
			d.crawlAfter(weekly)
			requests := d.TakeRequests()
			if got := [2]int{counting(requests, "/attestations/"), counting(requests, "/releases/tags/")}; got != want {
				t.Errorf("requests for attestations and releases: got %v, want %v", got, want)
			}
			d.expect(s, "verified")
		}
		s.Repo.Assets[0].Content = []byte("another")
		d.crawlAfter(weekly)
		d.expect(s, "bundle_other_digest provenance=skip")
	})
}
