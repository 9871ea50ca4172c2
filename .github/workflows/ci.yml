name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The reference data is not in the repository, so the tests that read it are skipped here. .ci/run requires it.
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [test, lint, e2e, accuracy]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # the promises are tested against an earlier release's commit
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      # The browser tests use the runner's own google-chrome.
      - name: Install rclone and PostgreSQL
        if: matrix.target == 'e2e'
        run: sudo apt-get update -qq && sudo apt-get install -y -qq rclone postgresql
      - run: make "$TARGET"
        env:
          TARGET: ${{ matrix.target }}
          MCPASSAY_REQUIRE_HISTORY: "1"
