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
      - uses: actions/checkout@v4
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
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make examples
      - run: make acceptance LABEL=smoke

  on-request:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make acceptance LABEL='slow || pinned'

  acceptance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make acceptance GINKGO_FLAGS=--shard=${{ matrix.shard }}/3
      - if: always()
        uses: actions/upload-artifact@v4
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
      - uses: actions/checkout@v4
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
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - uses: actions/download-artifact@v4
        with:
          pattern: acceptance-*
          path: shards
      - run: go run ./cmd/kaos-acceptance merge artifacts shards/*/run.json
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: verdict
          path: artifacts

  defects:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make defects
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: defects
          path: artifacts
