package collect

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/crawler/internal/project"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/ecosystem"
	"github.com/mcpassay/mcpassay/internal/facts"
)

// survey is a github.Survey without the README's text.
type survey struct {
	repo   facts.Fact[facts.GitHubRepo]
	readme facts.Fact[evidence.Readme]
	// read is set when readme already has its passages.
	read bool
}

// repoFile is what is kept of a file or folder; which field is set depends on its name.
type repoFile struct {
	readme   evidence.Readme
	manifest project.Manifest
	// licenses are paths, and folders are names.
	licenses, folders []string
}

func placeOf(repo, folder string) github.Place {
	return github.Place{Repo: strings.ToLower(repo), Folder: folder}
}

func (c *Collector) survey(ctx context.Context, places []github.Place) map[github.Place]survey {
	return c.surveyWith(ctx, places, c.GitHub.Survey)
}

func (c *Collector) surveyWith(ctx context.Context, places []github.Place, ask func(context.Context, []github.Place) []github.Survey) map[github.Place]survey {
	return c.surveys.GetAll(places, func(missing []github.Place) []survey {
		surveys := make([]survey, len(missing))
		for i, s := range ask(ctx, missing) {
			surveys[i] = survey{repo: s.Repo, readme: facts.Unavailable[evidence.Readme](s.Readme.Outage)}
			if found := s.Readme.Value; found != nil {
				readme := evidence.Readme{Path: found.Path}
				if surveys[i].read = found.Content != nil; surveys[i].read {
					readme = c.scanReadme(found.Path, found.Content)
				}
				readme.Digest = found.ID
				surveys[i].readme = facts.Found(readme)
			}
		}
		return surveys
	})
}

// linkTarget is all that GraphQL gives of a README that is a symbolic link, and must not pass for its text.
var linkTarget = regexp.MustCompile(`(?i)^[\w@./-]*(readme|\.md|\.rst|\.txt)$`)

func (c *Collector) scanReadme(path string, content *github.Content) evidence.Readme {
	if readme := c.readme(path, content.Text, content.Cut); readme != nil && !linkTarget.MatchString(content.Text) {
		return *readme
	}
	return evidence.Readme{Path: path, Blank: true}
}

func (c *Collector) readFiles(ctx context.Context, files []github.File) map[github.File]facts.Fact[repoFile] {
	return c.files.GetAll(files, func(missing []github.File) []facts.Fact[repoFile] {
		kept := make([]facts.Fact[repoFile], len(missing))
		for i, content := range c.GitHub.Files(ctx, missing) {
			switch name := path.Base(missing[i].Path); {
			case content.Value == nil:
				kept[i].Outage = content.Outage
			case missing[i].Folder:
				kept[i] = facts.Found(repoFile{licenses: licenseFiles(missing[i].Path, content.Value), folders: content.Value.Folders})
			case slices.Contains(project.Files, name):
				// A manifest that cannot be parsed claims nothing.
				manifest, _ := project.Parse(name, []byte(content.Value.Text))
				kept[i] = facts.Found(repoFile{manifest: manifest})
			default:
				kept[i] = facts.Found(repoFile{readme: c.scanReadme(missing[i].Path, content.Value)})
			}
		}
		return kept
	})
}

// readRepositories resolves every repository that the drafts name, and reads the files of their own.
func (c *Collector) readRepositories(ctx context.Context, drafts []*Draft) {
	own := slices.DeleteFunc(slices.Clone(drafts), func(d *Draft) bool { return d.Repository == nil || !d.Repository.Address.OnGitHub() })
	var places []github.Place
	for _, d := range own {
		places = append(places, placeOf(d.Repository.Address.Path, d.Repository.Folder))
	}
	surveys := c.survey(ctx, places)
	wants := make([]wanted, len(own))
	var files []github.File
	for i, d := range own {
		s := surveys[places[i]]
		d.Repository.GitHub, d.Repository.Readme = s.repo, s.readme
		wants[i] = c.want(d, s)
		d.files = wants[i].all()
		files = append(files, d.files...)
	}
	read := c.readFiles(ctx, files)
	for i, d := range own {
		wants[i].fill(d.Repository, read)
	}
	c.findLicenses(ctx, own, read)

	var others []*facts.RepoRef
	for _, d := range drafts {
		if d.Repository != nil && !d.Repository.FromPackage {
			for i := range d.Packages {
				others = append(others, d.unresolved(&d.Packages[i])...)
			}
		}
	}
	c.identify(ctx, others)
}

// unresolved returns the repositories that a package names and that must be looked up to compare them with the listing's.
func (d *Draft) unresolved(p *facts.Package) []*facts.RepoRef {
	if p.Release.Value != nil {
		for _, address := range p.Release.Value.Siblings {
			p.Siblings = append(p.Siblings, reference(address))
		}
	}
	if d.isOwn(p.Repository) {
		return nil
	}
	if slices.ContainsFunc(p.Siblings, d.isOwn) {
		return []*facts.RepoRef{p.Repository}
	}
	return append([]*facts.RepoRef{p.Repository}, p.Siblings...)
}

// isOwn reports whether a reference needs no look-up, and gives it the server's repository if it names that.
func (d *Draft) isOwn(ref *facts.RepoRef) bool {
	if ref == nil || !ref.Address.OnGitHub() {
		return true
	}
	own := d.Repository
	if ref.Address.Key() == own.Address.Key() || own.GitHub.Value != nil && strings.EqualFold(ref.Address.Path, own.GitHub.Value.FullName) {
		ref.GitHub = own.GitHub
		return true
	}
	return false
}

func (c *Collector) identify(ctx context.Context, refs []*facts.RepoRef) {
	paths := make([]string, len(refs))
	for i, ref := range refs {
		paths[i] = strings.ToLower(ref.Address.Path)
	}
	found := c.identities.GetAll(paths, func(missing []string) []facts.Fact[facts.GitHubRepo] { return c.GitHub.Identify(ctx, missing) })
	for i, ref := range refs {
		ref.GitHub = found[paths[i]]
	}
}

// wanted are the files of a repository that one server's checks need.
type wanted struct {
	readme, licenses, manifests []github.File
}

func (w wanted) all() []github.File { return slices.Concat(w.readme, w.licenses, w.manifests) }

func (c *Collector) want(d *Draft, s survey) wanted {
	var w wanted
	repo := s.repo.Value
	if repo == nil || repo.Blocked {
		return w
	}
	switch found, known := s.readme.Value, d.known.Readme; {
	case found == nil || s.read:
	case known != nil && known.Digest == found.Digest && known.Path == found.Path:
		d.Repository.Readme = facts.Found(*known)
	default:
		w.readme = []github.File{{Repo: repo.FullName, Path: found.Path}}
	}
	w.licenses = c.licenseLists(repo, d.Repository.Folder)
	for _, name := range project.FilesFor(d.Listing.Packages) {
		w.manifests = append(w.manifests, github.File{Repo: repo.FullName, Path: path.Join(d.Repository.Folder, name)})
	}
	return w
}

func (w wanted) fill(repo *facts.Repository, read map[github.File]facts.Fact[repoFile]) {
	for _, file := range w.readme {
		// A README that went between the two requests is unknown until the next run.
		if got := read[file]; got.Value == nil {
			repo.Readme = facts.Unavailable[evidence.Readme](cmp.Or(got.Outage, &facts.Outage{Service: facts.GitHub, Cause: facts.BadReply}))
		} else {
			readme := got.Value.readme
			readme.Digest = repo.Readme.Value.Digest
			repo.Readme = facts.Found(readme)
		}
	}
	var claims facts.Manifests
	for _, file := range w.manifests {
		if got := read[file]; got.Outage != nil {
			repo.Manifests.Outage = got.Outage
		} else if got.Value != nil {
			if path.Base(file.Path) == project.ServerJSON {
				claims.Server = got.Value.manifest.Name
			}
			for _, p := range got.Value.manifest.Listing.Packages {
				claims.Packages = append(claims.Packages, ecosystem.Key(p.Registry, p.Name))
			}
		}
	}
	repo.Manifests.Value = &claims
}
