# Runs each of b3ubot's gates on a runner of its own, then merges the results.
# Make the `verdict` job a required check.
name: b3ubot

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  contents: read

concurrency:
  group: b3ubot-${{ github.ref }}
  cancel-in-progress: true

env:
  # The git URL or the tarball of a b3ubot that you trust. Write it here: a fork's pull request gets no variables.
  B3UBOT_PACKAGE: ${{ vars.B3UBOT_PACKAGE }}

jobs:
  plan:
    runs-on: ubuntu-latest
    outputs:
      gates: ${{ steps.list.outputs.gates }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install b3ubot
        working-directory: ${{ runner.temp }}
        run: |
          tarball=$(npm pack --silent "${B3UBOT_PACKAGE:?write its URL at the top of this workflow}")
          npm install --global "./$tarball"
      - name: List the gates
        id: list
        shell: bash
        run: |
          b3ubot gates --json | tee "$RUNNER_TEMP/gates.json"
          echo "gates=$(jq --compact-output '[.gates[].id]' "$RUNNER_TEMP/gates.json")" >> "$GITHUB_OUTPUT"

  gate:
    needs: plan
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        gate: ${{ fromJSON(needs.plan.outputs.gates) }}
    steps:
      - uses: actions/checkout@v6
        with:
          # The change is judged against its merge base.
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
      - name: Recall what the label accepted
        if: ${{ contains(github.event.pull_request.labels.*.name, 'accept-test-changes') }}
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/b3ubot-accepted.json
          key: b3ubot-accepted-${{ github.event.number }}-${{ github.run_id }}
          restore-keys: b3ubot-accepted-${{ github.event.number }}-
      - name: Run the gate
        env:
          GATE: ${{ matrix.gate }}
          PART: ${{ strategy.job-index }}
          # A merge queue names no target branch. For a pull request this is empty.
          BASE: ${{ github.event.merge_group.base_sha }}
          # Only the run that the label starts accepts anew, so a later change to a test is not accepted unseen.
          # A queue has no labels, and holds only what has passed this check as a pull request.
          ACCEPT: ${{ github.event_name == 'merge_group' || (github.event.action == 'labeled' && github.event.label.name == 'accept-test-changes') }}
        run: |
          flags=(--gate "$GATE" --json)
          if [ -n "${BASE:-}" ]; then flags+=(--base "$BASE"); fi
          if [ "$ACCEPT" = true ]; then flags+=(--accept-test-changes); fi
          accepted=$RUNNER_TEMP/b3ubot-accepted.json
          if [ -f "$accepted" ]; then flags+=(--accepted-in "$accepted"); fi
          b3ubot check "${flags[@]}" > "$RUNNER_TEMP/gate-$PART.json"
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: b3ubot-gate-${{ strategy.job-index }}
          path: ${{ runner.temp }}/gate-${{ strategy.job-index }}.json
          overwrite: true

  verdict:
    needs: gate
    # A required check that is skipped counts as passed.
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Install b3ubot
        working-directory: ${{ runner.temp }}
        run: |
          tarball=$(npm pack --silent "${B3UBOT_PACKAGE:?write its URL at the top of this workflow}")
          npm install --global "./$tarball"
      - uses: actions/download-artifact@v7
        with:
          pattern: b3ubot-gate-*
          merge-multiple: true
      - name: Merge the results
        run: b3ubot report --merge gate-*.json --format html --output report.html
      - name: Note what the label accepted
        id: accepted
        if: ${{ !cancelled() && github.event.action == 'labeled' && github.event.label.name == 'accept-test-changes' }}
        # A red gate does not undo an acceptance, and the summary has been written.
        run: GITHUB_ACTIONS='' b3ubot report --merge gate-*.json --output "$RUNNER_TEMP/b3ubot-accepted.json" || true
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.accepted.outcome == 'success' }}
        with:
          path: ${{ runner.temp }}/b3ubot-accepted.json
          key: b3ubot-accepted-${{ github.event.number }}-${{ github.run_id }}
      - name: Say how test changes are accepted
        if: ${{ failure() }}
        run: |
          if grep --quiet --no-messages '"verdict":"weakened"' gate-*.json; then
            printf '\n%s\n' 'If the test changes are intended, a maintainer adds the label **accept-test-changes**.' >> "$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: b3ubot-report
          path: report.html
          if-no-files-found: ignore
          overwrite: true
