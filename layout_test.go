package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/mcpassay/mcpassay/"

// forbidden gives, for each folder, what nothing in it may import.
var forbidden = map[string][]string{
	"internal":                  {"checks", "crawler", "site", "audit", "cli"},
	"evidence":                  {"checks", "crawler", "site", "audit", "cli"},
	"site":                      {"crawler", "audit", "cli"},
	"audit":                     {"crawler", "site", "cli"},
	"crawler":                   {"site", "audit", "cli"},
	"checks":                    {"crawler", "site", "audit", "cli", "internal/web", "os", "net/http"},
	"crawler/internal/carry":    {"crawler/internal/collect", "internal/web", "os", "net/http"},
	"crawler/internal/collect":  {"checks", "crawler/internal/carry"},
	"crawler/internal/registry": {"checks", "internal/analysis"},
}

func TestImportsGoOneWay(t *testing.T) {
	within := func(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }
	for folder, banned := range forbidden {
		err := fs.WalkDir(os.DirFS("."), folder, func(name string, _ fs.DirEntry, err error) error {
			// The tests of a package may drive it from above, except under internal.
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") && folder != "internal" {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
			if err != nil || file.Name.Name == "main" { // a generator
				return err
			}
			for _, spec := range file.Imports {
				imported := strings.TrimPrefix(strings.Trim(spec.Path.Value, `"`), module)
				if slices.ContainsFunc(banned, func(ban string) bool { return within(imported, ban) }) {
					t.Errorf("%s imports %s", name, imported)
				}
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestInternalStaysSmall(t *testing.T) {
	if folders, err := os.ReadDir("internal"); err != nil || len(folders) > 14 {
		t.Errorf("internal/ has %d folders; group them. %v", len(folders), err)
	}
}
