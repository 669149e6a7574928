#!/usr/bin/env bash
# The Action's run. Its inputs come as variables, so that none is read as code.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

words=()
add_lines() { while IFS= read -r line; do [[ -z ${line//[[:space:]]/} ]] || words+=("${line%$'\r'}"); done <<<"$1"; }
add_lines "$SCENARIOS"
[[ -z ${words[*]:-} ]] || words=(test "${words[@]}")
[[ -z $LABEL ]] || words+=("--label-filter=$LABEL")
[[ -z $FOCUS ]] || words+=("--focus=$FOCUS")
[[ -z $SHARD ]] || words+=("--shard=$SHARD")
add_lines "$FLAGS"

mkdir -p "$E2E_ARTIFACTS"
E2E_ARTIFACTS=$(cd "$E2E_ARTIFACTS" && pwd)
echo "artifacts=$E2E_ARTIFACTS" >>"$GITHUB_OUTPUT"

# What the system under test says must not become a command to the runner.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
echo "::stop-commands::$token"
status=0
if [[ $VERSION == source && -z $SCENARIOS$SHARD$FLAGS ]]; then
  make -C "$root" acceptance || status=1 # which also finds a fork's specs in _test.go files
else
  kaos-acceptance ${words[@]+"${words[@]}"} || status=$?
fi
echo "::$token::"
kaos-acceptance annotate "$E2E_ARTIFACTS/run.json" || true # the run has said what is wrong
exit "$status"
