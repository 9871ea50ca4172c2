package toolsource

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
	"github.com/mcpassay/mcpassay/internal/files/textfile"
)

// The caps on what is held in memory. Each kind is counted apart, so that none can crowd out another.
const (
	maxCodeFile  = 16 << 20
	maxCode      = 48 << 20
	maxReached   = 16 << 20
	maxDataFile  = 2 << 20
	maxData      = 16 << 20
	maxEssential = 8 << 20
	// fileCost is what holding a file takes beside its name and text.
	fileCost = 300
)

// A project is the files of a package that can bear on its tools, by their path inside it.
type project struct {
	files map[string]source.File
	// bundle is set for a zip that is no wheel.
	bundle     bool
	typeScript bool
	// programs are the files that lie where installers look for commands.
	programs []string

	codeSize, reachedSize, dataSize, essentialSize int64
	cut                                            bool
	// bundled is [Contents.Bundled].
	bundled []string
}

func isMetadata(name string) bool {
	folder, base := path.Split(name)
	return name == "PKG-INFO" || base == "METADATA" && strings.HasSuffix(folder, ".dist-info/") && strings.Count(name, "/") == 1
}

// add reads a file if it can matter and is within the caps.
func (p *project) add(name string, size int64, r io.Reader) error {
	ending := path.Ext(name)
	essential := readmeFile.MatchString(name) || isMetadata(name) || namesEntries(name)
	code := ending == ".py" || source.IsScript(name) && (p.typeScript || !source.IsTypeScript(name))
	used, maxFile, maxAll := &p.dataSize, int64(maxDataFile), int64(maxData)
	switch {
	case essential:
		used, maxAll = &p.essentialSize, maxEssential
	case size == 0 || isTypes(name):
		return nil
	case code && aside(name):
		code = false // held with the data, in case it is imported
	case code:
		used, maxFile, maxAll = &p.codeSize, maxCodeFile, maxCode
	case ending != ".json" && ending != ".md" && ending != ".txt":
		if isProgram(name) && len(p.programs) < maxEntryPoints {
			p.programs = append(p.programs, name)
		}
		return nil
	}
	if size > maxFile || !take(used, maxAll, name, size) {
		p.cut = p.cut || code || essential
		return nil
	}
	role := source.Own
	if aside(name) {
		role = source.Aside
	}
	return p.hold(name, size, r, role)
}

// take counts a file against a cap, if it fits.
func take(used *int64, limit int64, name string, size int64) bool {
	size += fileCost + int64(len(name))
	if *used+size > limit {
		return false
	}
	*used += size
	return true
}

func (p *project) hold(name string, size int64, r io.Reader, role source.Role) error {
	data, err := readAll(name, size, r)
	if err != nil {
		return err
	}
	text, err := textfile.Normalize(name, data)
	if err != nil {
		// Engines read on past a byte that is not UTF-8, and so must we.
		text = bytes.ReplaceAll(bytes.ToValidUTF8(data, []byte("?")), []byte("\r\n"), []byte("\n"))
	}
	p.files[strings.Clone(name)] = source.File{Text: text, Role: role}
	return nil
}

func readAll(name string, size int64, r io.Reader) ([]byte, error) {
	data := make([]byte, size)
	_, err := io.ReadFull(r, data)
	if err == nil {
		_, err = io.Copy(io.Discard, r) // which checks a zip's checksum
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", name, err)
	}
	return data, nil
}

// readme returns the README, Markdown for choice, or else the description in a Python package's metadata.
func (p *project) readme() (name, text string) {
	names := slices.Sorted(maps.Keys(p.files))
	readmes := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !readmeFile.MatchString(name) })
	if len(readmes) > 0 {
		markdown := slices.IndexFunc(readmes, func(name string) bool { return strings.EqualFold(path.Ext(name), ".md") })
		name = readmes[max(markdown, 0)]
		return name, string(p.files[name].Text)
	}
	for _, name := range names {
		if _, body, _ := bytes.Cut(p.files[name].Text, []byte("\n\n")); isMetadata(name) && len(bytes.TrimSpace(body)) > 0 {
			return name, string(body)
		}
	}
	return "", ""
}
