version: "2"

run:
  build-tags: [e2e, accuracy]
  allow-serial-runners: true

linters:
  default: standard
  enable: [bodyclose, errorlint, gocognit, gocritic, misspell, revive, unparam]
  settings:
    errcheck:
      # A failed write to a terminal or to an HTTP client leaves nobody to tell.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    gocognit:
      min-complexity: 30
    # misspell has no locale, so it accepts both British and American spelling.
    misspell:
      ignore-rules: [packageid]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]
