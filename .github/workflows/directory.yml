# Crawls what is due, keeps the records on the branch "records", and publishes the site.
# For GitHub Pages, choose the source "GitHub Actions" under Settings > Pages. Nothing else is needed.
#
# Optional repository variables:
#   MCPASSAY_SHARDS        how many jobs share the crawl (1)
#   MCPASSAY_MAX_DURATION  when a crawl stops and leaves the rest to the next run (5h)
#   MCPASSAY_REPOSITORY    the address of the repository whose issue forms take reports (this one)
#   MCPASSAY_DESTINATION   an rclone path such as :s3:my-bucket, to publish there instead of on Pages,
#                          with S3_PROVIDER, S3_ENDPOINT and S3_REGION
#   MCPASSAY_STAY_ENABLED  true, to keep GitHub from disabling the schedule; read the note at the last job first
# Optional secrets:
#   MCPASSAY_GITHUB_TOKEN  a token with a larger quota than the workflow's own; it needs no permission
#   S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY
name: Directory

on:
  schedule:
    - cron: "23 3 * * *"
  workflow_dispatch:
    inputs:
      server:
        description: Check only this server, by its name in the directory
        type: string
      force:
        description: Check every server, whether due or not
        type: boolean
      allow_loss:
        description: Publish even after a mass loss of marks or listings
        type: boolean

permissions: {}

concurrency:
  group: directory
  cancel-in-progress: false

defaults:
  run:
    shell: bash

env:
  # The release to install where the repository does not hold mcpassay's source.
  MCPASSAY_VERSION: latest

jobs:
  prepare:
    # There is one set of records, and another branch's code or settings must not write to it.
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pages: read
    outputs:
      shards: ${{ steps.shards.outputs.list }}
      count: ${{ steps.shards.outputs.count }}
      base_url: ${{ steps.pages.outputs.base_url }}
    steps:
      - name: Find the address on GitHub Pages
        id: pages
        if: ${{ !vars.MCPASSAY_DESTINATION }}
        uses: actions/configure-pages@v6
      - name: Count the shards
        id: shards
        env:
          COUNT: ${{ inputs.server && '1' || vars.MCPASSAY_SHARDS || '1' }}
        run: |
          if ! [[ $COUNT =~ ^[1-9][0-9]{0,2}$ ]] || ((COUNT > 256)); then
            echo "::error::MCPASSAY_SHARDS must be a number from 1 to 256"
            exit 1
          fi
          printf 'count=%s\nlist=[%s]\n' "$COUNT" "$(seq -s, "$COUNT")" >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "~1.26.8"
          cache: ${{ hashFiles('go.sum') != '' }}
      - name: Build mcpassay
        run: |
          module=github.com/mcpassay/mcpassay
          if grep -qs "^module $module" go.mod; then source=.; else source=$module@$MCPASSAY_VERSION; fi
          CGO_ENABLED=0 GOBIN="$RUNNER_TEMP/bin" go install -trimpath -ldflags '-s -w' "$source"
      - uses: actions/upload-artifact@v7
        with:
          name: mcpassay
          path: ${{ runner.temp }}/bin
          retention-days: 2
          overwrite: true

  crawl:
    needs: prepare
    runs-on: ubuntu-latest
    timeout-minutes: 360
    # This job talks to strangers, so it can write nothing.
    permissions:
      attestations: read
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.prepare.outputs.shards) }}
    env:
      SHARD: ${{ matrix.shard }}
      COUNT: ${{ needs.prepare.outputs.count }}
      MCPASSAY_BASE_URL: ${{ needs.prepare.outputs.base_url }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: mcpassay
          path: ${{ runner.temp }}/bin
      - name: Install mcpassay
        run: chmod +x "$RUNNER_TEMP/bin/mcpassay" && echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - name: Pull the records
        id: pull
        run: mcpassay records pull
      - name: Crawl
        # Short of the job's limit, so that there is time to hand over what was done.
        timeout-minutes: 330
        env:
          GITHUB_TOKEN: ${{ secrets.MCPASSAY_GITHUB_TOKEN || github.token }}
          MAX_DURATION: ${{ vars.MCPASSAY_MAX_DURATION || '5h' }}
          SERVER: ${{ inputs.server }}
          FORCE: ${{ inputs.force || inputs.server != '' }}
        run: |
          mkdir -p "$RUNNER_TEMP/shards/$SHARD"
          # The log quotes outside text, which must not be read as commands to the runner.
          resume=$(cat /proc/sys/kernel/random/uuid)
          echo "::stop-commands::$resume"
          trap 'echo "::$resume::"' EXIT
          mcpassay crawl --shard="$SHARD/$COUNT" --only="$SERVER" --force="$FORCE" --max-duration="$MAX_DURATION" \
            --summary="$RUNNER_TEMP/shards/$SHARD/summary.json" 2>&1
      - name: Export the changed records
        id: export
        if: ${{ !cancelled() && steps.pull.outcome == 'success' }}
        run: mcpassay records export "$RUNNER_TEMP/shards/$SHARD"
      - if: ${{ !cancelled() && steps.export.outcome == 'success' }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/shards
          retention-days: 2
          overwrite: true

  publish:
    needs: [prepare, crawl]
    # A failed shard loses only its own work.
    if: ${{ !cancelled() && needs.prepare.result == 'success' }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: write # the records' branches
      pages: write
      id-token: write # Pages asks for proof of where a deployment comes from
    environment:
      name: ${{ vars.MCPASSAY_DESTINATION && 'bucket' || 'github-pages' }}
      url: ${{ needs.prepare.outputs.base_url }}
    env:
      MCPASSAY_BASE_URL: ${{ needs.prepare.outputs.base_url }}
      MCPASSAY_REPOSITORY: ${{ vars.MCPASSAY_REPOSITORY || format('{0}/{1}', github.server_url, github.repository) }}
      DESTINATION: ${{ vars.MCPASSAY_DESTINATION }}
      ALLOW_LOSS: ${{ inputs.allow_loss || false }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: mcpassay
          path: ${{ runner.temp }}/bin
      - name: Install mcpassay
        run: chmod +x "$RUNNER_TEMP/bin/mcpassay" && echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - name: Merge the shards and save the records
        env:
          COUNT: ${{ needs.prepare.outputs.count }}
        run: |
          mapfile -t shards < <(seq -f "$RUNNER_TEMP/shards/%g" "$COUNT")
          mcpassay records pull
          mcpassay records merge "${shards[@]}" >>"$GITHUB_STEP_SUMMARY"
          mcpassay records push
      - name: Build the site
        run: mcpassay build
      - name: Check that it is fit to publish
        run: |
          printf '\n## Publishing\n\n' >>"$GITHUB_STEP_SUMMARY"
          mcpassay publish --dry-run --allow-loss="$ALLOW_LOSS" 2>&1 | tee -a "$GITHUB_STEP_SUMMARY"
      - if: ${{ !vars.MCPASSAY_DESTINATION }}
        uses: actions/upload-pages-artifact@v5
        with:
          name: site-${{ github.run_attempt }}
          path: public
      - name: Publish on GitHub Pages
        if: ${{ !vars.MCPASSAY_DESTINATION }}
        uses: actions/deploy-pages@v5
        with:
          artifact_name: site-${{ github.run_attempt }}
      - name: Install rclone
        if: vars.MCPASSAY_DESTINATION
        run: command -v rclone || { sudo apt-get update -qq && sudo apt-get install -y -qq rclone; }
      - name: Publish with rclone
        if: vars.MCPASSAY_DESTINATION
        env:
          RCLONE_S3_PROVIDER: ${{ vars.S3_PROVIDER || 'Other' }}
          RCLONE_S3_ENDPOINT: ${{ vars.S3_ENDPOINT }}
          RCLONE_S3_REGION: ${{ vars.S3_REGION }}
          RCLONE_S3_ACCESS_KEY_ID: ${{ secrets.S3_ACCESS_KEY_ID }}
          RCLONE_S3_SECRET_ACCESS_KEY: ${{ secrets.S3_SECRET_ACCESS_KEY }}
          RCLONE_S3_NO_CHECK_BUCKET: "true"
          # Cloudflare R2 answers 501 when rclone 1.60 reads back an upload, whose checksum the bucket has checked already.
          RCLONE_S3_NO_HEAD: "true"
        run: mcpassay publish --allow-loss="$ALLOW_LOSS" -- "$DESTINATION"
      - name: Note what was published
        run: mcpassay records push --published public
      # This comes last, so that a directory which is unwell is still published.
      - name: Check that no server waits for ever
        if: ${{ !cancelled() }}
        run: |
          status=0
          mcpassay status --format markdown >>"$GITHUB_STEP_SUMMARY" || status=$?
          if [ "$status" = 1 ]; then
            echo "::error::Over 2% of the servers have been pending for more than 7 days. The job summary gives the causes."
            exit 1
          fi

  # GitHub disables a schedule after 60 days without activity in the repository. Enabling it again restarts the count,
  # but GitHub does not document that, and has disabled an action that kept schedules alive for breaking its terms.
  # Those terms also limit Actions to work that relates to the repository. So this is the operator's choice.
  stay-enabled:
    if: github.event_name == 'schedule' && vars.MCPASSAY_STAY_ENABLED == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          file=${GITHUB_WORKFLOW_REF%%@*}
          gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/${file##*/}/enable"
