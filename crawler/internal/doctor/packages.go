package doctor

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/mcpassay/mcpassay/crawler/internal/depsdev"
	"github.com/mcpassay/mcpassay/crawler/internal/osv"
	"github.com/mcpassay/mcpassay/crawler/internal/provenance"
	"github.com/mcpassay/mcpassay/crawler/internal/registry"
	"github.com/mcpassay/mcpassay/crawler/internal/registry/list"
	"github.com/mcpassay/mcpassay/crawler/internal/scorecard"
	"github.com/mcpassay/mcpassay/internal/analysis/archive"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/output/diagnosis"
	"github.com/mcpassay/mcpassay/internal/web"
)

// scored is Scorecard's own repository.
const scored = "ossf/scorecard"

func (s Setup) verifier() *provenance.Verifier {
	return provenance.New(s.Layer.Client(web.Service{Name: facts.Sigstore}), s.Config.Upstream.SigstoreRoot)
}

// registries asks each for a release and then for its archive, which may be on another host.
func (s Setup) registries() []*probe {
	var probes []*probe
	for _, driver := range list.Drivers {
		client, known := driver.Open(s.Layer, s.Config.Upstream, s.verifier()), driver.WellKnown
		var release facts.Fact[registry.Info]
		var asked sync.WaitGroup
		asked.Add(1)
		document := &probe{driver.Kind, public(client.Base()), func(ctx context.Context, last func() *web.Exchange) finding {
			defer asked.Done()
			release = client.Release(ctx, known.Name, known.Version)
			if info := release.Value; info != nil && !driver.Compiled && (len(info.Files) == 0 || info.Files[0].URL == "" || info.Files[0].Digest == "") {
				release.Value = nil
				return finding{diagnosis.WrongShape, known.String() + " names no archive with a digest"}
			}
			return judge(release, last(), known.String(), func(*registry.Info) string { return "found" })
		}}
		if driver.Compiled {
			// Its client has fetched all that a crawl would.
			probes = append(probes, document)
			continue
		}
		download := &probe{service: driver.Kind + " archive"}
		download.ask = func(ctx context.Context, last func() *web.Exchange) finding {
			if asked.Wait(); release.Value == nil {
				return finding{diagnosis.NotAsked, "not asked, for want of its address"}
			}
			download.address = host(release.Value.Files[0].URL)
			return s.download(ctx, last, client.Base(), release.Value.Files[0])
		}
		probes = append(probes, document, download)
	}
	return probes
}

func (s Setup) download(ctx context.Context, last func() *web.Exchange, base string, file registry.File) finding {
	client := s.Layer.Client(web.Service{Name: facts.Archives, Trusted: []string{base}, MaxBytes: archive.MaxCompressed})
	reply, err := client.Get(ctx, file.URL, nil)
	switch exchange := last(); {
	case err == nil && file.Matches(reply.Body):
		return finding{diagnosis.Sound, fmt.Sprintf("%d bytes that match their digest", len(reply.Body))}
	case err == nil && !exchange.WebPage:
		return finding{diagnosis.WrongDigest, "the file does not match its digest"}
	case web.IsStatus(err, http.StatusNotFound) && !exchange.WebPage:
		return finding{diagnosis.NotFound, "answered, but does not have the file"}
	default:
		return explain(exchange)
	}
}

// databases asks about the first ecosystem's well-known release.
func (s Setup) databases() []*probe {
	upstream, first := s.Config.Upstream, list.Drivers[0]
	known := first.WellKnown
	return []*probe{
		{string(facts.DepsDev), public(upstream.DepsDev), func(ctx context.Context, last func() *web.Exchange) finding {
			graph := depsdev.New(s.Layer, upstream.DepsDev).Graph(ctx, first.Kind, known.Name, known.Version)
			return judge(graph, last(), known.String(), func(*depsdev.Graph) string { return "has a dependency graph" })
		}},
		{string(facts.OSV), public(upstream.OSV), func(ctx context.Context, last func() *web.Exchange) finding {
			advisories := osv.New(s.Layer, upstream.OSV).Advisories(ctx, first.Kind, []osv.Version{{Name: known.Name, Version: known.Version}})[0]
			if advisories.Value != nil && len(*advisories.Value) == 0 {
				return finding{diagnosis.NoAdvisories, "answered, but knows no advisory on " + known.String()}
			}
			return judge(advisories, last(), known.String(), func(*[]facts.Advisory) string { return "has an advisory" })
		}},
		{string(facts.Scorecard), public(upstream.Scorecard), func(ctx context.Context, last func() *web.Exchange) finding {
			result := scorecard.New(s.Layer, upstream.Scorecard).Result(ctx, scored)
			return judge(result, last(), scored, func(r *facts.ScorecardResult) string { return fmt.Sprintf("%.1f of 10", r.Score) })
		}},
		{string(facts.Sigstore), s.verifier().RootSource(), func(ctx context.Context, last func() *web.Exchange) finding {
			if !s.verifier().LoadRoot(ctx) {
				return explain(last())
			}
			return finding{diagnosis.Sound, "the trust root is usable"}
		}},
	}
}
