name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.target }}
    runs-on: ubuntu-latest
    timeout-minutes: 70
    strategy:
      fail-fast: false
      matrix:
        target: [lint, test, examples, as-typed]
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: make ${{ matrix.target }}
        env:
          WHOLE_RUNS: ${{ github.event_name == 'push' && '1' || '' }}

  processes:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      E2E_ISOLATION: processes
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: make examples
      - run: make acceptance LABEL=smoke

  on-request:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: make acceptance LABEL='slow || pinned'

  acceptance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        shard: [core, mcp, multi-agent]
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: make acceptance LABEL=${{ matrix.shard }}
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: acceptance-${{ matrix.shard }}
          path: artifacts

  platforms:
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, macos-15, macos-15-intel]
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          version: source
      - uses: ./
        with:
          version: source
          scenarios: examples
          label-filter: "!containers" # make examples builds their images

  verdict:
    needs: acceptance
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v8
        with:
          pattern: acceptance-*
          path: shards
      - run: make build
      # An artifact that is the only one gets no folder of its own.
      - run: shopt -s globstar; bin/kaos-acceptance merge artifacts shards/**/run.json
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: verdict
          path: artifacts

  defects:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: make defects
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: defects
          path: artifacts
