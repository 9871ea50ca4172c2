package collect

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpassay/mcpassay/crawler/internal/project"
	"github.com/mcpassay/mcpassay/evidence"
	"github.com/mcpassay/mcpassay/internal/analysis/injection"
	"github.com/mcpassay/mcpassay/internal/analysis/toolsource"
	"github.com/mcpassay/mcpassay/internal/facts"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

const maxManifest = 1 << 20

// FolderDraft starts on a project before its release. Its tools and README are read from the folder,
// and its packages are not looked up.
func FolderDraft(dir string) (*Draft, error) {
	var listing evidence.Listing
	name, found := "", false
	for _, file := range project.Files {
		data, err := textfile.ReadBytes(filepath.Join(dir, file), maxManifest)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		m, err := project.Parse(file, data)
		if err != nil {
			return nil, fmt.Errorf("%s%c%w", filepath.Clean(dir), filepath.Separator, err)
		}
		if len(listing.Packages) > 0 {
			m.Listing.Packages = nil
		}
		m.Lend(&listing)
		name, found = cmp.Or(name, m.Name), true
	}
	if !found {
		return nil, fmt.Errorf("%s: the folder has none of %s", dir, strings.Join(project.Files, ", "))
	}
	if name == "" && len(listing.Packages) > 0 {
		name = packageOrigin(listing.Packages[0])
	}
	source, err := toolsource.ReadFS(os.DirFS(dir))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	d := NewDraft(cmp.Or(name, dir), listing, nil, facts.Known{})
	d.Local = injection.ReadmeFile(source.ReadmePath, source.Readme, false)
	d.unreleased = true
	d.ToolLists = []facts.ToolList{{Tools: source.Tools, ToolList: evidence.ToolList{Origin: "folder", FromSource: true, Cut: source.Cut, Instructions: source.Instructions}}}
	return d, nil
}
