//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"
)

func TestInstalledBinariesWorkOutsideTheCheckout(t *testing.T) {
	for name, install := range map[string]func(*operator) string{
		"make dist": func(o *operator) string {
			o.run(checkout, "make", "dist", "DIST="+o.path("dist"), "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH, "VERSION=v9.8.7")
			file := "mcpassay-" + runtime.GOOS + "-" + runtime.GOARCH
			o.contains(o.read("dist/checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(o.read("dist/"+file))), file))
			o.contains(o.run(o.home, o.path("dist/"+file), "--version"), "v9.8.7")
			return o.path("dist/" + file)
		},
		// This one sees only what is committed.
		"go install": func(o *operator) string {
			o.run(checkout, "git", "clone", "--quiet", ".", o.path("source"))
			o.run(o.path("source"), "env", "CGO_ENABLED=0", "GOBIN="+o.path("bin"), "go", "install", "-trimpath", ".")
			o.must(os.RemoveAll(o.path("source")))
			return o.path("bin/mcpassay")
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOperator(t, time.Now())
			binary := install(o)
			o.run(o.home, binary, "demo", "--no-serve", "--out", "demo")
			o.contains(o.read("demo/index.html"), "fictional")
			o.contains(o.run(o.home, binary, "verify", "demo"), "mismatched: 0")

			o.initialise(binary, "own")
			o.run(o.path("own"), binary, "run")
			o.wantVerified("own/public", 12)
			o.contains(o.run(o.path("own"), binary, "verify"), "Records: 12, results: 12, mismatched: 0")
		})
	}
}
