package github

import (
	"path"
	"regexp"

	"github.com/mcpassay/mcpassay/internal/facts"
)

// maxLicenseFolders bounds the requests for one folder, which can hold a name in many spellings.
const maxLicenseFolders = 3

var (
	licenseFolder = regexp.MustCompile(`(?i)^licen[sc]es?$`)
	// paperworkFolder is worth a look only before saying that there is no licence.
	paperworkFolder = regexp.MustCompile(`(?i)^(docs?|legal|\.github)$`)
)

// IsLicenseFolder reports whether a folder, by its name, holds only licences.
func IsLicenseFolder(folder string) bool { return licenseFolder.MatchString(path.Base(folder)) }

// LicenseHomes returns the folders where the search for a server's licence starts: the root, and its own.
func LicenseHomes(repo *facts.GitHubRepo, folder string) []File {
	homes := []File{{Repo: repo.FullName, Folder: true}}
	if folder != "" {
		homes = append(homes, File{Repo: repo.FullName, Path: folder, Folder: true})
	}
	return homes
}

// LicenseFolders returns those of a home's folders that may hold a licence, the likeliest first.
func LicenseFolders(repo *facts.GitHubRepo, home File, names []string) []File {
	var folders []File
	add := func(kind *regexp.Regexp) {
		for _, name := range names {
			if len(folders) < maxLicenseFolders && kind.MatchString(name) {
				folders = append(folders, File{Repo: home.Repo, Path: path.Join(home.Path, name), Folder: true})
			}
		}
	}
	if add(licenseFolder); repo.License == "" && home.Path == "" {
		add(paperworkFolder)
	}
	return folders
}
