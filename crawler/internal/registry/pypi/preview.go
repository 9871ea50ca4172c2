package pypi

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/textproto"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/mcpassay/mcpassay/crawler/internal/registry"
)

// Preview reads a built package's metadata, or else the pyproject.toml from which that would be made.
func (c *Client) Preview(files registry.Manifests) *registry.Preview {
	var p registry.Preview
	var doc document
	if data := files[registry.PythonMetadata]; data != nil {
		p.Name = doc.fromMetadata(data)
	} else if !doc.fromPyproject(files[pyproject], &p) {
		return nil
	}
	p.Info = c.info(p.Name, &doc)
	for _, line := range doc.Info.RequiresDist {
		line, marker, _ := strings.Cut(line, ";")
		if m := requirementName.FindStringSubmatch(line); !notInstalled.MatchString(marker) {
			asked := strings.Trim(extras.ReplaceAllString(m[2], ""), "() ")
			p.Dependencies = append(p.Dependencies, registry.Requirement{Name: normal(m[1]), Range: asked, Foreign: strings.HasPrefix(asked, "@")})
		}
	}
	return &p
}

var (
	extras = regexp.MustCompile(`^\[[^\]]*\]`)
	// notInstalled matches the markers of an extra, of another system than Linux, and of an old Python.
	notInstalled = regexp.MustCompile(`(?i)extra\s*==|==\s*['"](win32|windows|nt|darwin|cygwin|emscripten)|python_(full_)?version\s*<`)
)

// fromMetadata returns the package's name.
func (doc *document) fromMetadata(data []byte) string {
	// The fields before a malformed line still count.
	fields, _ := textproto.NewReader(bufio.NewReader(bytes.NewReader(data))).ReadMIMEHeader()
	info := &doc.Info
	info.Version, info.Summary, info.HomePage = fields.Get("Version"), fields.Get("Summary"), fields.Get("Home-page")
	info.License, info.LicenseExpression = fields.Get("License"), fields.Get("License-Expression")
	info.Classifiers, info.RequiresDist, info.ProjectURLs = fields.Values("Classifier"), fields.Values("Requires-Dist"), map[string]string{}
	for _, entry := range fields.Values("Project-URL") {
		label, address, _ := strings.Cut(entry, ",")
		info.ProjectURLs[label] = strings.TrimSpace(address)
	}
	return fields.Get("Name")
}

func (doc *document) fromPyproject(data []byte, p *registry.Preview) bool {
	type table struct {
		Name, Version, Description string
		License                    choice
		Classifiers                []string
		URLs                       map[string]string
	}
	var file struct {
		Project struct {
			table
			Dependencies, Dynamic []string
		}
		Tool struct {
			Poetry struct {
				table
				Homepage, Repository string
				Dependencies         map[string]choice
			}
		}
	}
	if _, err := toml.Decode(string(data), &file); err != nil {
		return false
	}
	info, poetry, t := &doc.Info, file.Tool.Poetry, file.Project.table
	if t.Name == "" {
		t, p.Style = poetry.table, "poetry"
	}
	info.Version, info.Summary, info.License, info.Classifiers = t.Version, t.Description, t.License.text, t.Classifiers
	info.HomePage, info.ProjectURLs, info.RequiresDist = poetry.Homepage, map[string]string{"Repository": poetry.Repository}, file.Project.Dependencies
	maps.Copy(info.ProjectURLs, t.URLs)
	if len(info.RequiresDist) == 0 {
		info.RequiresDist = poetryRequirements(poetry.Dependencies)
	}
	p.Name, p.Private = t.Name, slices.ContainsFunc(t.Classifiers, func(c string) bool { return strings.HasPrefix(c, "Private ::") })
	p.Undeclared = len(info.RequiresDist) == 0 && slices.Contains(file.Project.Dynamic, "dependencies")
	return t.Name != ""
}

// choice is a licence or a dependency of Poetry's, each of which is a string or a table.
type choice struct {
	text, markers     string
	optional, foreign bool
}

// UnmarshalTOML never fails.
func (c *choice) UnmarshalTOML(value any) error {
	c.text, _ = value.(string)
	if table, ok := value.(map[string]any); ok {
		c.text, _ = cmp.Or(table["text"], table["version"], table["file"]).(string)
		c.markers, _ = table["markers"].(string)
		c.optional, _ = table["optional"].(bool)
		c.foreign = table["git"] != nil || table["url"] != nil || table["path"] != nil
	}
	return nil
}

func poetryRequirements(declared map[string]choice) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(declared)) {
		switch d := declared[name]; {
		case name == "python", d.optional:
		case d.foreign:
			lines = append(lines, name+" @")
		default:
			lines = append(lines, strings.TrimSuffix(name+" "+poetryRange(d.text)+";"+d.markers, ";"))
		}
	}
	return lines
}

var poetryShorthand = regexp.MustCompile(`^([~^]?)\s*(\d{1,9}(?:\.\d{1,9})*)(\S*)$`)

// poetryRange writes Poetry's ^, ~ and bare versions as its build does.
func poetryRange(asked string) string {
	m := poetryShorthand.FindStringSubmatch(asked)
	switch {
	case asked == "*":
		return ""
	case m == nil:
		return asked
	case m[1] == "":
		return "==" + asked
	}
	parts := strings.Split(m[2], ".")
	raised := min(1, len(parts)-1)
	if m[1] == "^" {
		raised = slices.IndexFunc(parts[:len(parts)-1], func(part string) bool { return part != "0" })
	}
	if raised < 0 {
		raised = len(parts) - 1
	}
	number, _ := strconv.Atoi(parts[raised]) // the pattern took digits
	return fmt.Sprintf(">=%s%s,<%s", m[2], m[3], strings.Join(append(parts[:raised], strconv.Itoa(number+1)), "."))
}
