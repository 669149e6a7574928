#!/usr/bin/env bash
# Runs every linter. make lint puts the pinned ones on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

golangci-lint run
go mod tidy -diff
ruff check --quiet
ruff format --check --quiet
mypy
tracked '*.sh' .ci/run | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
actionlint
echo "Lint passed."
