name: Set up
description: Go, and the cache of the tools that the suite installs on first use
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v7
      with:
        go-version-file: go.mod
    - uses: actions/cache@v5
      with:
        path: ~/.cache/kaos-acceptance
        key: tools-${{ runner.os }}-${{ github.job }}-${{ hashFiles('internal/tools/pins/*.txt') }}
    - shell: bash
      run: hack/action/allow-containers.sh
