package toolsource

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// MaxLocked is the most packages that are taken from a lock file.
const MaxLocked = 2000

const (
	lockName    = "npm-shrinkwrap.json"
	maxLockFile = 4 << 20
)

// Locked is a registry package that is installed at exactly this version.
type Locked struct{ Name, Version string }

const (
	namePattern    = `(?:@[\w.~-]{1,214}/)?[\w.~!*'()-]{1,214}`
	versionPattern = `\d{1,20}\.\d{1,20}\.\d{1,20}(?:[-+][\w.+-]{1,200})?`
)

var release = regexp.MustCompile(`^` + namePattern + `@` + versionPattern + `$`)

type lockFile struct {
	packages []Locked
	cut      bool
}

// A lockEntry has the fields of every lockfile version.
type lockEntry struct {
	Name, Version                string
	Resolved                     resolved
	Dev, Link, Bundled, InBundle bool
}

// resolved is an address. Old lock files may have false instead.
type resolved string

func (r *resolved) UnmarshalJSON(data []byte) error {
	if string(data) == "false" {
		return nil
	}
	return json.Unmarshal(data, (*string)(r))
}

// A lockTree is an entry of version 1, where dependencies nest.
type lockTree struct {
	lockEntry
	Dependencies map[string]*lockTree
}

func readLock(size int64, r io.Reader) (lockFile, error) {
	if size > maxLockFile {
		return lockFile{cut: true}, nil
	}
	data, err := readAll(lockName, size, r)
	if err != nil {
		return lockFile{}, err
	}
	var file struct {
		Packages     map[string]*lockEntry
		Dependencies map[string]*lockTree
	}
	lock := lockFile{cut: json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file) != nil}
	for place, entry := range file.Packages {
		const modules = "node_modules/"
		if i := strings.LastIndex(place, modules); i >= 0 && entry != nil {
			lock.add(place[i+len(modules):], *entry)
		}
	}
	if file.Packages == nil {
		lock.addTree(file.Dependencies)
	}
	slices.SortFunc(lock.packages, func(a, b Locked) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	if lock.packages = slices.Compact(lock.packages); len(lock.packages) > MaxLocked {
		lock.packages, lock.cut = slices.Clone(lock.packages[:MaxLocked]), true
	}
	return lock, nil
}

func (l *lockFile) addTree(dependencies map[string]*lockTree) {
	for name, tree := range dependencies {
		if tree != nil {
			l.add(name, tree.lockEntry)
			l.addTree(tree.Dependencies)
		}
	}
}

func (l *lockFile) add(name string, e lockEntry) {
	locked := Locked{cmp.Or(e.Name, name), e.Version}
	alias, aliased := strings.CutPrefix(e.Version, "npm:")
	switch at := strings.LastIndex(alias, "@"); {
	case e.Dev || e.Link || e.Bundled || e.InBundle:
		return
	case e.Resolved != "": // which is what gets installed, whatever the entry calls it
		locked = tarballOf(string(e.Resolved))
	case aliased && at > 0:
		locked = Locked{alias[:at], alias[at+1:]}
	case strings.Contains(e.Version, "://"):
		locked = tarballOf(e.Version)
	}
	if release.MatchString(locked.Name + "@" + locked.Version) {
		l.packages = append(l.packages, locked)
	}
}

// tarballOf reads an address of a registry's form, …/NAME/-/NAME-VERSION.tgz.
func tarballOf(address string) Locked {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return Locked{}
	}
	before, file, _ := strings.Cut(u.Path, "/-/")
	folders := strings.Split(before, "/")
	name := folders[len(folders)-1]
	version, named := strings.CutPrefix(file[strings.LastIndex(file, "/")+1:], name+"-")
	version, packed := strings.CutSuffix(version, ".tgz")
	if !named || !packed {
		return Locked{}
	}
	if len(folders) > 1 && strings.HasPrefix(folders[len(folders)-2], "@") {
		name = folders[len(folders)-2] + "/" + name
	}
	return Locked{name, version}
}
