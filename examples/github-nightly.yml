# Copy to .github/workflows/ in a repository that has orderbench's source. Elsewhere, replace the
# build with a download of the binary, and the suite with your own.
name: nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  orderbench:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: go install ./cmd/orderbench
      # The suite's timeout is below the job's, so that there is always a report. To set a baseline,
      # commit a good night's suite.json as baseline/suite.json; nothing here changes it.
      - name: Run the suite
        run: |
          baseline=()
          if [ -f baseline/suite.json ]; then baseline=(--baseline baseline); fi
          orderbench suite examples/nightly.yaml --timeout 45m --out results "${baseline[@]}"
      - name: Summarise
        if: always()
        run: if [ -f results/suite.md ]; then cat results/suite.md >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: orderbench
          path: results
