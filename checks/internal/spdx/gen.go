//go:build ignore

// Gen writes osi.txt from the SPDX licence list that go-spdx carries, since its API has no OSI flag.
package main

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

func main() {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/github/go-spdx/v2").Output()
	if err != nil {
		log.Fatal(err)
	}
	data, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "cmd", "licenses.json"))
	if err != nil {
		log.Fatal(err)
	}
	var list struct {
		Licenses []struct {
			LicenseID     string
			IsOSIApproved bool
		}
	}
	if err := json.Unmarshal(data, &list); err != nil {
		log.Fatal(err)
	}
	var ids []string
	for _, license := range list.Licenses {
		if license.IsOSIApproved {
			ids = append(ids, license.LicenseID+"\n")
		}
	}
	slices.Sort(ids)
	if err := os.WriteFile("osi.txt", []byte(strings.Join(ids, "")), 0o644); err != nil {
		log.Fatal(err)
	}
}
