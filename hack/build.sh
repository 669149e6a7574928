#!/usr/bin/env bash
# Builds the command at $1, and says how far a long build has come.
set -euo pipefail

[[ -x $1 ]] || echo "Building $1. With an empty Go cache that takes some minutes." >&2
# The compiler spends a tenth of its time collecting garbage otherwise.
GOGC=${GOGC:-400} go build -v -ldflags='-s -w' -o "$1" ./cmd/kaos-acceptance 2>&1 | {
  packages=0 told=0
  while IFS= read -r line; do
    if [[ $line == *[[:space:]]* ]]; then # anything but a package's name
      echo "$line"
    elif ((++packages, SECONDS - told >= 10)); then
      echo "Compiled $packages packages (${SECONDS}s)"
      told=$SECONDS
    fi
  done >&2
}
