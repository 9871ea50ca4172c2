package collect

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/mcpassay/mcpassay/crawler/internal/github"
	"github.com/mcpassay/mcpassay/internal/facts"
)

var (
	licenseName = regexp.MustCompile(`(?i)(^|[-_. ])((un)?licen[sc](es?|ing)|copying|eula|(commons?)?clause)([-_. \d]|$)`)
	// notLicense is code or data about licences, or those of other people's work.
	notLicense = regexp.MustCompile(`(?i)\.([cm]?[jt]sx?|py|go|rs|cs|java|rb|php|sh|json|ya?ml|toml|svg|png)$|(third|3rd)[-_. ]?party`)
)

// licenseFiles returns the paths of the entries of a folder that hold licence terms.
func licenseFiles(folder string, list *github.Content) (paths []string) {
	for _, name := range list.Names {
		if github.IsLicenseFolder(folder) || licenseName.MatchString(name) && !notLicense.MatchString(name) && !slices.Contains(list.Folders, name) {
			paths = append(paths, path.Join(folder, name))
		}
	}
	return paths
}

// licenseLists returns the folders to list along with a server's other files. In a query that is sent
// anyway, the usual ones below the root are asked for unseen, so that a second query is seldom needed.
func (c *Collector) licenseLists(repo *facts.GitHubRepo, folder string) []github.File {
	homes := github.LicenseHomes(repo, folder)
	if !c.GitHub.Batched() {
		return homes
	}
	return append(homes, github.LicenseFolders(repo, homes[0], []string{"LICENSES", ".github", "docs"})...)
}

// findLicenses gives each readable repository its licence files, from the lists already read and the folders that those show.
func (c *Collector) findLicenses(ctx context.Context, drafts []*Draft, read map[github.File]facts.Fact[repoFile]) {
	lists := map[*Draft][]github.File{}
	var all []github.File
	for _, d := range drafts {
		repo := d.Repository.GitHub.Value
		if repo == nil || repo.Blocked {
			continue
		}
		for _, home := range github.LicenseHomes(repo, d.Repository.Folder) {
			below := github.LicenseFolders(repo, home, cmp.Or(read[home].Value, &repoFile{}).folders)
			lists[d], d.files = append(append(lists[d], home), below...), append(d.files, below...)
		}
		all = append(all, lists[d]...)
	}
	read = c.readFiles(ctx, all)
	for d, folders := range lists {
		var paths []string
		var outage *facts.Outage
		for _, folder := range folders {
			paths, outage = append(paths, cmp.Or(read[folder].Value, &repoFile{}).licenses...), cmp.Or(outage, read[folder].Outage)
		}
		if d.Repository.LicenseFiles = facts.Found(paths); outage != nil {
			d.Repository.LicenseFiles = facts.Unavailable[[]string](outage)
		}
	}
}
