package toolsource

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpassay/mcpassay/internal/analysis/toolsource/source"
)

var (
	vendorFolders = []string{"node_modules", "site-packages", "vendor", "_vendor", "vendored", "third_party", "venv", "__pycache__"}
	asideFolders  = []string{
		"test", "tests", "fixtures", "e2e", "evals", "benchmarks", "coverage", "example", "examples", "samples", "demo", "demos",
	}
	builtFolders = []string{"dist", "build", "out"}

	readmeFile = regexp.MustCompile(`(?i)^readme(\.(md|markdown|rst|txt))?$`)
)

// vendored reports whether a folder is, or lies in, other people's code or a hidden folder that no build writes to.
func vendored(folder string) bool {
	for name := range strings.SplitSeq(folder, "/") {
		hidden := strings.HasPrefix(name, ".") && !slices.Contains([]string{".", ".smithery", ".output"}, name)
		if hidden || slices.Contains(vendorFolders, name) {
			return true
		}
	}
	return false
}

// aside reports whether a file is a test or an example.
// Below a folder of tools the words mean other things, as in tools/test/run.js.
func aside(file string) bool {
	folder, base := path.Split(strings.ToLower(file))
	amongTools := false
	for name := range strings.SplitSeq(folder, "/") {
		if strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") || !amongTools && slices.Contains(asideFolders, name) {
			return true
		}
		amongTools = amongTools || name == "tools"
	}
	stem := strings.TrimSuffix(base, path.Ext(base))
	mark := stem[max(strings.LastIndexAny(stem, "._-"), 0):]
	if base == "conftest.py" || slices.Contains([]string{".test", ".spec", ".example", ".stories"}, mark) {
		return true
	}
	first := base[:max(strings.IndexAny(base, "._-"), 0)]
	return !amongTools && (slices.Contains([]string{"test", "tests", "example", "examples"}, first) ||
		slices.Contains([]string{"_test", "_spec", "_example", "-test", "-spec", "-example"}, mark))
}

func isTypes(file string) bool {
	return source.IsTypeScript(file) && path.Ext(strings.TrimSuffix(file, path.Ext(file))) == ".d"
}

// isInstalled reports whether a file of a bundle is one of the Python dependencies that it carries in a lib folder.
func isInstalled(file string) bool {
	return path.Ext(file) == ".py" && (strings.HasPrefix(file, "lib/") || strings.HasPrefix(file, "server/lib/"))
}

// isProgram reports whether a file lies where npm's convention or a wheel puts commands.
func isProgram(file string) bool {
	folder := path.Dir(file)
	return path.Ext(file) == "" && (folder == "bin" || strings.HasSuffix(folder, ".data/scripts"))
}

func isBuilt(folder string) bool {
	return slices.Contains(builtFolders, path.Base(folder)) && !strings.Contains("/"+folder, "/src/")
}
