# Gives each ready unit of the ledger a runner, then lands them on one branch in a last job.
name: b3ubot backlog

on:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: b3ubot-backlog

env:
  # The git URL or the tarball of a b3ubot that you trust.
  B3UBOT_PACKAGE: ${{ vars.B3UBOT_PACKAGE }}
  ONTO: b3ubot/backlog

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      units: ${{ steps.list.outputs.units }}
    steps:
      - uses: actions/checkout@v6
        with:
          # Step numbers are unique across all branches.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install b3ubot
        working-directory: ${{ runner.temp }}
        run: |
          tarball=$(npm pack --silent "${B3UBOT_PACKAGE:?write its URL at the top of this workflow}")
          npm install --global "./$tarball"
      - name: Go on from the last run
        run: if git show-ref --quiet "refs/remotes/origin/$ONTO"; then git branch "$ONTO" "origin/$ONTO"; fi
      - name: List the ready units
        id: list
        shell: bash
        run: |
          b3ubot run --all --onto "$ONTO" --list --json > "$RUNNER_TEMP/units.json"
          # A matrix holds 256 jobs. The last job runs the rest.
          ready='[.units[] | select(.standing == "ready") | .unit][:256]'
          echo "units=$(jq --compact-output "$ready" "$RUNNER_TEMP/units.json")" >> "$GITHUB_OUTPUT"

  work:
    needs: plan
    if: ${{ needs.plan.outputs.units != '[]' }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      max-parallel: 8
      matrix:
        unit: ${{ fromJSON(needs.plan.outputs.units) }}
    steps:
      - uses: actions/checkout@v6
        with:
          # Step numbers are unique across all branches.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install b3ubot
        working-directory: ${{ runner.temp }}
        run: |
          tarball=$(npm pack --silent "${B3UBOT_PACKAGE:?write its URL at the top of this workflow}")
          npm install --global "./$tarball"
      - name: Go on from the last run
        run: if git show-ref --quiet "refs/remotes/origin/$ONTO"; then git branch "$ONTO" "origin/$ONTO"; fi
      - name: Install the sandbox
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - name: Work on the unit
        id: units
        env:
          UNIT: ${{ matrix.unit }}
        run: b3ubot run "$UNIT" --onto "$ONTO" --export "$RUNNER_TEMP/work" --yes
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: b3ubot-unit-${{ strategy.job-index }}
          path: ${{ runner.temp }}/work
          overwrite: true

  land:
    needs: [plan, work]
    # A unit that is parked holds up only its dependants.
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
        with:
          # Step numbers are unique across all branches.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install b3ubot
        working-directory: ${{ runner.temp }}
        run: |
          tarball=$(npm pack --silent "${B3UBOT_PACKAGE:?write its URL at the top of this workflow}")
          npm install --global "./$tarball"
      - name: Go on from the last run
        run: if git show-ref --quiet "refs/remotes/origin/$ONTO"; then git branch "$ONTO" "origin/$ONTO"; fi
      - name: Install the sandbox
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/download-artifact@v7
        with:
          pattern: b3ubot-unit-*
          path: ${{ runner.temp }}/work
          merge-multiple: true
      - name: Land the units, and run those that waited for them
        id: units
        run: b3ubot run --all --onto "$ONTO" --import "$RUNNER_TEMP/work" --parallel 2 --yes --json > "$RUNNER_TEMP/backlog.json"
      - name: Push the branch
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: git -c credential.helper='!gh auth git-credential' push origin "refs/heads/$ONTO"
      - name: Gather the report
        if: ${{ !cancelled() }}
        shell: bash
        run: |
          mkdir "$RUNNER_TEMP/report"
          jq --raw-output '.report.html // empty' "$RUNNER_TEMP/backlog.json" | xargs -I{} cp {} "$RUNNER_TEMP/report"
          jq --raw-output '.report.markdown // empty' "$RUNNER_TEMP/backlog.json" | xargs -I{} cat {} >> "$GITHUB_STEP_SUMMARY"
          jq --raw-output '.units[]? | select(.attempt) | .unit, .attempt' "$RUNNER_TEMP/backlog.json" |
            while read -r unit && read -r patch; do cp "$patch" "$RUNNER_TEMP/report/$unit.patch"; done
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: b3ubot-backlog-report
          path: ${{ runner.temp }}/report
          overwrite: true
