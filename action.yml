name: mcpassay
description: Check an MCP server, or audit MCP client configs against published evidence. No server is started.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: check or audit
    default: check
  target:
    description: "For check: a registry name, npm:NAME, pypi:NAME, a GitHub URL, an endpoint, a server.json or a project's folder"
    default: "."
  evidence:
    description: "For audit: the URL or folder of an mcpassay site"
  policy:
    description: "For audit: a TOML file that says which servers are accepted"
  lock:
    description: "For audit: a lock file from 'mcpassay approve'. Any other server fails, and so does one whose tools have changed"
  configs:
    description: "For audit: config files or project folders, one a line"
    default: "."
  config:
    description: "For check: an mcpassay configuration file. The checkout's own is not read unless named here"
  format:
    description: "For check: text, json, markdown or sarif. For audit: table, json or sarif. Markdown also goes into the job summary"
  output:
    description: A file to save the report in
  fail-on:
    description: "What fails the step: findings, verdict (for check, only Not verified), unverified (anything but Verified) or never. Bad input and an unfinished run always do"
    default: findings
  token:
    description: The token for GitHub's API, which needs no permission
    default: ${{ github.token }}

outputs:
  report:
    description: The file that holds the report
    value: ${{ steps.run.outputs.report }}
  findings:
    description: true or false
    value: ${{ steps.run.outputs.findings }}

runs:
  using: composite
  steps:
    # A release tag has binaries. Any other ref is built from its own source, with the runner's Go.
    - name: Install mcpassay
      id: install
      shell: bash
      env:
        REF: ${{ github.action_ref }}
        REPOSITORY: ${{ github.action_repository }}
      run: |
        case $RUNNER_ARCH in X64) arch=amd64 ;; ARM64) arch=arm64 ;; *) arch= ;; esac
        case $RUNNER_OS in
          Windows) name=mcpassay-windows-$arch.exe ;;
          macOS) name=mcpassay-darwin-$arch ;;
          *) name=mcpassay-linux-$arch ;;
        esac
        dir=$RUNNER_TEMP/mcpassay-action
        mkdir -p "$dir"
        cd "$dir"
        if [[ $REF =~ ^v[0-9]+\.[0-9]+\.[0-9]+ && -n $arch ]]; then
          release=$GITHUB_SERVER_URL/$REPOSITORY/releases/download/$REF
          curl --fail --silent --show-error --location --retry 3 -O "$release/$name" -O "$release/checksums.txt"
          if command -v sha256sum >/dev/null; then sum=$(sha256sum <"$name"); else sum=$(shasum -a 256 <"$name"); fi
          if ! grep -qxF "${sum%% *}  $name" checksums.txt; then
            echo "::error::$name does not match the release's checksum"
            exit 1
          fi
          chmod +x "$name"
        else
          CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off go build -C "$GITHUB_ACTION_PATH" -trimpath -o "$dir/$name" .
        fi
        echo "binary=$dir/$name" >>"$GITHUB_OUTPUT"
    - name: Run mcpassay
      id: run
      shell: bash
      env:
        BINARY: ${{ steps.install.outputs.binary }}
        COMMAND: ${{ inputs.command }}
        TARGET: ${{ inputs.target }}
        CONFIG: ${{ inputs.config }}
        EVIDENCE: ${{ inputs.evidence }}
        POLICY: ${{ inputs.policy }}
        LOCK: ${{ inputs.lock }}
        CONFIGS: ${{ inputs.configs }}
        FORMAT: ${{ inputs.format }}
        OUTPUT: ${{ inputs.output }}
        FAIL_ON: ${{ inputs.fail-on }}
        GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        case $FAIL_ON in
          findings | never) threshold=check ;;
          verdict | unverified) threshold=$FAIL_ON ;;
          *) echo "::error::fail-on must be findings, verdict, unverified or never"; exit 2 ;;
        esac
        case $COMMAND in
          check)
            # A pull request could otherwise bring a mcpassay.toml that sends the token elsewhere.
            config=${CONFIG:-$(mktemp "$RUNNER_TEMP/mcpassay-defaults.XXXXXX")}
            args=(check --config="$config" --format="${FORMAT:-text}" --fail-on="$threshold" --details -- "$TARGET")
            ;;
          audit)
            args=(audit --format="${FORMAT:-table}" --evidence="$EVIDENCE" --policy="$POLICY" --lock="$LOCK")
            if [[ $FAIL_ON == unverified ]]; then args+=(--fail-on=unverified); fi
            # After "--", a mistyped path could be taken for a command.
            while read -r path; do
              if [[ -n $path ]]; then args+=("${path/#-/./-}"); fi
            done <<<"${CONFIGS//$'\r'/}"
            ;;
          *) echo "::error::command must be check or audit"; exit 2 ;;
        esac
        report=${OUTPUT:-$(mktemp "$RUNNER_TEMP/mcpassay-report.XXXXXX")}
        mkdir -p -- "$(dirname -- "$report")"

        # The report quotes outside text, which must not be read as commands to the runner.
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        status=0
        { "$BINARY" "${args[@]}" >"$report"; } 2>&1 || status=$?
        cat -- "$report"
        printf '\n::%s::\n' "$resume"

        if [[ $FORMAT == markdown ]]; then cat -- "$report" >>"$GITHUB_STEP_SUMMARY"; fi
        if ((status == 1)); then findings=true; else findings=false; fi
        printf 'report=%s\nfindings=%s\n' "$report" "$findings" >>"$GITHUB_OUTPUT"
        if [[ $findings == true && $FAIL_ON == never ]]; then status=0; fi
        exit "$status"
