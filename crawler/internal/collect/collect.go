// Package collect does the I/O that turns listings into facts. It asks for each repository, package
// and advisory once, however many listings name it.
//
// A server passes three stages, which the crawler runs at their own widths: [Collector.Prepare],
// [Collector.Inspect] and [Collector.Probe].
package collect

import (
	"sync/atomic"
	"time"

	"github.com/mcpassay/mcpassay/crawler/internal/depsdev"
	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/crawler/internal/handshake"
	"github.com/mcpassay/mcpassay/crawler/internal/memo"
	"github.com/mcpassay/mcpassay/crawler/internal/osv"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/list"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/oci"
	"github.com/mcpassay/mcpassay/crawler/internal/scorecard"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/worker"
	"github.com/mcpassay/mcpassay/internal/config"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/web"
)

// Collector holds the clients and what they have answered in one run.
type Collector struct {
	GitHub *github.Client
	Prober *handshake.Prober
	// Spared are the decisions not to probe that hold for every listing, wherever an endpoint may send us.
	Spared []evidence.Decision

	registries map[string]registry.Registry
	images     *oci.Client
	verifier   *provenance.Verifier
	scorecard  *scorecard.Client
	depsdev    *depsdev.Client
	osv        *osv.Client
	archives   *downloads
	sigstore   *web.Client
	readers    *worker.Pool
	now        time.Time
	timeout    time.Duration
	warn       func(error)

	surveys    memo.Map[github.Place, survey]
	identities memo.Map[string, facts.Fact[facts.GitHubRepo]]
	files      memo.Map[github.File, facts.Fact[repoFile]]
	scorecards memo.Map[string, facts.Fact[facts.ScorecardResult]]
	releases   memo.Map[releaseKey, facts.Fact[release]]
	unchanged  memo.Map[[2]string, bool]
	histories  memo.Map[releaseKey, facts.Fact[history]]
	audits     memo.Map[releaseKey, audit]
	recordIDs  memo.Map[releaseKey, facts.Fact[[]string]]
	older      memo.Map[releaseKey, facts.Fact[[]facts.Advisory]]
	contents   memo.Map[string, facts.Fact[facts.Archive]]
	owners     memo.Map[string, facts.Fact[evidence.Owner]]
	sessions   memo.Map[evidence.Remote, facts.Endpoint]
	assets     memo.Map[github.Asset, facts.Fact[map[string]string]]
	readmes    memo.Map[readmeKey, *evidence.Readme]

	// shared is set for the packages, endpoints and repositories that several listings name. Only their answers are kept.
	shared map[string]bool
	// expected counts the listings, and rationed the requests to GitHub about artifacts that are new to us.
	expected int
	rationed atomic.Int64
}

// New returns a collector for one run, which must be closed. warn hears of our own faults in reading an archive.
func New(layer *web.Layer, upstream config.Upstream, token string, now time.Time, warn func(error)) *Collector {
	c := &Collector{
		GitHub: github.New(layer, upstream.GitHub, token, now), Prober: handshake.New(layer),
		registries: map[string]registry.Registry{}, shared: map[string]bool{}, readers: worker.NewPool(), now: now, warn: warn,
		scorecard: scorecard.New(layer, upstream.Scorecard), depsdev: depsdev.New(layer, upstream.DepsDev), osv: osv.New(layer, upstream.OSV),
		archives: newDownloads(layer),
		sigstore: layer.Client(provenance.Service()),
	}
	verifier := provenance.New(c.sigstore, upstream.SigstoreRoot)
	c.verifier, c.images, c.timeout = verifier, oci.New(layer, verifier, now), layer.Timeout()
	for _, driver := range list.Drivers {
		client := driver.Open(layer, upstream, verifier)
		c.registries[driver.Kind], c.archives.trusted = client, append(c.archives.trusted, client.Base())
	}
	return c
}

// Close ends the processes that read archives.
func (c *Collector) Close() { c.readers.Close() }

// Requests returns how many requests each service has been sent.
func (c *Collector) Requests() map[facts.Service]int {
	counts := map[facts.Service]int{
		facts.GitHub: c.GitHub.Requests(), facts.Archives: c.archives.requests(), facts.Sigstore: c.sigstore.Requests(),
		facts.Scorecard: c.scorecard.Requests(), facts.DepsDev: c.depsdev.Requests(), facts.OSV: c.osv.Requests(), facts.Endpoints: c.Prober.Requests(),
		facts.Images: c.images.Requests(),
	}
	for kind, client := range c.registries {
		counts[facts.Service(kind)] = client.Requests()
	}
	return counts
}

// Draft is a server whose facts are being gathered.
type Draft struct {
	facts.Server
	known facts.Known
	// releases go with Packages, by index.
	releases []*release
	// compiled are the releases whose look-up reads their files, and so counts as an archive.
	compiled []releaseKey
	// files are those that were read of its repository.
	files []github.File
	// alone has, for each package that does not name the listing, a draft of it by itself.
	alone map[int]*Draft
	// guessed is set when the repository is one that a package only mentions.
	guessed bool
	// unreleased is set for a project on disk. Its packages are not looked up: previews stand for those that it makes.
	unreleased bool
	previews   map[string]*registry.Preview
}

// NewDraft starts on a server.
func NewDraft(name string, listing evidence.Listing, decisions []evidence.Decision, known facts.Known) *Draft {
	return &Draft{Server: facts.Server{Name: name, Listing: listing, Decisions: decisions}, known: known}
}
