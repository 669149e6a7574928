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
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        target: [lint, test]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make ${{ matrix.target }}

  acceptance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        shard: [core, mcp, multi-agent]
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/setup
      - run: make acceptance LABEL=${{ matrix.shard }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: acceptance-${{ matrix.shard }}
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
