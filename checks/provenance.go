package checks

import (
	"time"

	"github.com/mcpassay/mcpassay/internal/facts"
)

func provenance(s *facts.Server, now time.Time) []observation {
	return withPackages(s, onArtifact(s, now, artifactProvenance), func(p *facts.Package) []observation { return attestation(s, p).alone() })
}

func attestation(s *facts.Server, p *facts.Package) observation {
	if p.Release.Value == nil {
		return noRelease(p)
	}
	if compiled(p) {
		return notOffered(noAttestations, p)
	}
	if p.Provenance.Outage != nil {
		return unavailable(p.Provenance.Outage)
	}
	if p.Provenance.Value == nil {
		return observe(skipped, "provenance_none", p.Page, "package", p.Listed.Name)
	}
	return judgeAttestation(s, p, p.Release.Value.Version)
}

func judgeAttestation(s *facts.Server, p *facts.Package, version string) observation {
	name, found := p.Listed.Name, p.Provenance.Value
	about := func(r rank, code string, args ...string) observation {
		return observe(r, code, found.Source, append(args, "package", name, "version", version)...)
	}
	switch found.Outcome {
	case facts.Attested:
	case facts.Invalid:
		return about(failed, "provenance_invalid")
	case facts.OtherArtifact:
		return about(failed, "provenance_other_artifact", "quote", found.Subject)
	case facts.UnknownIssuer:
		return about(skipped, "provenance_unknown_issuer", "quote", found.Issuer)
	default:
		return about(skipped, "provenance_unsupported")
	}

	sameness := provenanceSameness(s, p)
	switch {
	case sameness == same:
		return about(passed, "provenance_verified", "commit", found.Commit)
	case sameness == different:
		return about(failed, "provenance_other_repository", "other", found.Repository, "repository", repoURL(&s.Repository.RepoRef))
	case repositoryOutage(s) != nil:
		return unavailable(repositoryOutage(s))
	case p.ProvenanceRepository != nil && p.ProvenanceRepository.GitHub.Outage != nil:
		return unavailable(p.ProvenanceRepository.GitHub.Outage)
	}
	return about(skipped, "provenance_not_comparable", "quote", found.Repository)
}
