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

refuse() {
  echo "run: $1" >&2
  exit 2
}

comparison=(compare "--allow-gone=${ALLOW_GONE:-false}")
[[ ${ALLOW_GONE:-false} =~ ^(true|false)$ ]] || refuse "allow-gone must be true or false"
if [[ -n ${BASELINE:-} ]]; then
  [[ -f $BASELINE ]] || refuse "baseline names no file; give the path of an earlier run's run.json, from working-directory"
  baseline=$(mktemp) # the run may replace the file itself
  trap 'rm -f "$baseline"' EXIT
  cp -- "$BASELINE" "$baseline"
  checked=0
  kaos-acceptance compare "$baseline" "$baseline" &>/dev/null || checked=$?
  ((checked != 2)) || refuse "baseline is no run.json that this release can read; kaos-acceptance compare says why"
elif [[ ${ALLOW_GONE:-} == true ]]; then
  refuse "allow-gone needs a baseline"
fi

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
if [[ -n ${BASELINE:-} ]]; then
  comparison+=("$baseline" "$E2E_ARTIFACTS/run.json")
  kaos-acceptance "${comparison[@]}" || status=$((status > 0 ? status : 1))
  kaos-acceptance "${comparison[@]}" --markdown >>"${GITHUB_STEP_SUMMARY:-/dev/null}" 2>/dev/null || true # its verdict is the one above
fi
echo "::$token::"
kaos-acceptance annotate "$E2E_ARTIFACTS/run.json" || true # the run has said what is wrong
exit "$status"
