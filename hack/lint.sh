#!/usr/bin/env bash
# Runs every linter. make lint puts the pinned ones on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

tracked() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

# Copies each YAML block under "params: |" or "NAME.py: |" into a file in the given folder.
# A block of params is named after its place: mcp_top_level_7.py follows line 7 of manifests/mcp/top-level.yaml.
extract_python() {
  # shellcheck disable=SC2016 # awk expands these
  tracked 'manifests/*.yaml' | xargs -0 awk -v folder="$1" '
    FNR == 1 || (NF > 0 && index($0, margin) != 1) { file = "" }
    file != "" { print substr($0, length(margin) + 1) > file; next }
    /^ *(params|[a-z_]+\.py): \|$/ {
      margin = substr($0, 1, index($0, $1) - 1) "  "
      name = substr($1, 1, length($1) - 1)
      if (name == "params") {
        name = FILENAME
        gsub(/^manifests\/|\.yaml$/, "", name)
        gsub(/[\/-]/, "_", name)
        name = name "_" FNR ".py"
      }
      file = folder "/" name
    }'
}

extracted=$(mktemp -d)
trap 'rm -r "$extracted"' EXIT
extract_python "$extracted"

golangci-lint run
go mod tidy -diff
ruff check --quiet --config pyproject.toml . "$extracted"
ruff format --check --quiet --config pyproject.toml . "$extracted"
mypy
mypy --no-warn-unused-configs "$extracted"
tracked '*.sh' .ci/run | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
actionlint
echo "Lint passed."
