name: Set up
description: Go, and the cache of the tools that the suite installs on first use
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version-file: go.mod
    - uses: actions/cache@v4
      with:
        path: ~/.cache/kaos-acceptance
        key: tools-${{ runner.os }}-${{ github.job }}-${{ hashFiles('internal/tools/pins/*.txt') }}
    - shell: bash
      run: hack/action/allow-containers.sh
