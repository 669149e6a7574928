# shellcheck shell=bash
# Settings and checks that the KIND scripts share.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
state=${E2E_WORKDIR:-$root}/.kind
cluster=${KIND_CLUSTER_NAME:-$(cat "$state/name" 2>/dev/null || echo kaos-e2e)}
# Never the user's own kubeconfig, so no script can reach another cluster.
export KUBECONFIG=$state/kubeconfig

: "${KAOS_VERSION:=0.8.4}"
: "${OPERATOR_IMAGE:=axsauze/kaos-operator:$KAOS_VERSION}"
: "${AGENT_IMAGE:=axsauze/kaos-agent:$KAOS_VERSION}"
: "${PYTHON_STRING_IMAGE:=axsauze/kaos-mcp-python-string:$KAOS_VERSION}"
: "${MEMORY_IMAGE:=axsauze/kaos-memory-service:$KAOS_VERSION}"
: "${CODE_MODE_IMAGE:=axsauze/kaos-mcp-fastmcp-codemode:$KAOS_VERSION}"
# The release that the sandbox runs. docs/troubleshooting.md says what a later one changes.
: "${LITELLM_IMAGE:=ghcr.io/berriai/litellm:main-v1.82.6-nightly}"

die() {
  echo "error: $*" >&2
  exit 1
}

need() {
  local program
  for program; do
    command -v "$program" >/dev/null || die "$program is not on PATH; install it first"
  done
}

cluster_exists() {
  local clusters
  clusters=$(kind get clusters 2>/dev/null) || die "kind cannot list clusters; is Docker running?"
  grep -Fqx -- "$cluster" <<<"$clusters"
}

made_here() { [[ $(cat "$state/name" 2>/dev/null) == "$cluster" ]]; }

need_cluster() {
  if ! made_here || ! cluster_exists; then
    die "there is no KIND cluster $cluster from this checkout; run make kind-create"
  fi
}
