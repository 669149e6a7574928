#!/usr/bin/env bash
# Fails if an exported name of the last release is gone, or has changed so that its users would not compile.
set -euo pipefail
cd "$(dirname "$0")/.."

release=4397aac
module=$(go list -m)
if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
  echo "WARNING: the API is NOT CHECKED, since this clone lacks commit $release; run git fetch --unshallow" >&2
  exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive "$release" | tar -x -C "$work"
cp go.mod go.sum "$work" # with today's dependencies, Go has compiled them already
apidiff=$work/apidiff
# It is a module of its own, so that it raises none of the suite's dependencies. go tool would compile Go's library again, without make's flags.
go -C hack/apidiff build -o "$apidiff" tool
(cd "$work" && "$apidiff" -m -w api "$module")

breaks=$("$apidiff" -m -incompatible "$work/api" "$module" 2>&1 | grep -v '^Ignoring internal package' || true)
if [[ -n $breaks ]]; then
  echo "These changes break code that was written against $release:" >&2
  echo "$breaks" >&2
  exit 1
fi
