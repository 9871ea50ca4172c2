# "make test" needs only Go. "make e2e" also needs Node.js, Chrome or Chromium, git, rclone and PostgreSQL's server,
# and "make accuracy" needs npm.

PKGS      ?= ./...
BENCH     ?= .
FUZZTIME  ?= 20s
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION   ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
DIST      ?= dist

E2E_PACKAGES := @modelcontextprotocol/inspector-cli@1.0.5 @modelcontextprotocol/server-everything@2026.8.31 axe-core@4.14.1 @microsoft/jest-sarif@1.0.0-beta.0

# Each tool has a module of its own, so that its dependencies stay out of ours.
tool = go tool -modfile=tools/$(1)/go.mod $(1)

SHELL       := bash
.SHELLFLAGS := -eu -o pipefail -c

.PHONY: test lint e2e accuracy bench fuzz dist

test:
	go test -timeout 30m $(PKGS)

lint:
	$(call tool,golangci-lint) run $(PKGS)
ifeq ($(PKGS),./...)
	$(call tool,actionlint)
endif

# The tools are built first, so that a download's failure is not a test's.
# Go's cache of results cannot see what the programs that these tests start have read.
e2e: .cache/e2e/installed
	for name in apidiff registry; do go tool -modfile=tools/$$name/go.mod -n $$name >/dev/null; done
	go test -tags e2e -count 1 -timeout 45m $(PKGS)

.cache/e2e/installed: Makefile
	npm install --prefix .cache/e2e --no-package-lock --ignore-scripts --no-audit --no-fund --save-exact $(E2E_PACKAGES)
	touch $@

# Prints the measured figures, and the whole log when a test fails.
accuracy:
	@mkdir -p .cache
	@go test -tags accuracy -run '^TestAccuracy' -v -timeout 30m $(PKGS) >.cache/accuracy.log 2>&1 || { cat .cache/accuracy.log; exit 1; }
	@sed -n -e 's/^.*figure: /figure: /p' -e 's/^ *--- SKIP: /skipped: /p' .cache/accuracy.log

# One package at a time, so that no benchmark competes with another.
bench: .cache/e2e/installed
	go test -tags e2e -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 0 $(PKGS)

# Go fuzzes one target at a time.
fuzz:
	@for package in $$(go list $(PKGS)); do \
		targets=$$(go test -list '^Fuzz' $$package); \
		for target in $$(grep '^Fuzz' <<<"$$targets"); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

dist:
	mkdir -p $(DIST)
	rm -f $(DIST)/mcpassay-* $(DIST)/checksums.txt
	for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; \
		CGO_ENABLED=0 GOOS=$$os GOARCH=$$arch go build -trimpath \
			-ldflags '-s -w -X github.com/mcpassay/mcpassay/internal/version.release=$(VERSION)' \
			-o $(DIST)/mcpassay-$$os-$$arch$$(GOOS=$$os go env GOEXE) .; \
	done
	cd $(DIST) && $$(command -v sha256sum || echo shasum -a 256) mcpassay-* >checksums.txt
