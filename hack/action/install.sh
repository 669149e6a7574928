#!/usr/bin/env bash
# The Action's first step. It puts the command on PATH, and gives the key of its tool cache and the artifact's name.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

refuse() {
  echo "install: $1" >&2
  exit 1
}

if [[ $VERSION == source ]]; then
  make -C "$root" build
  folder=$root/bin
  pins=$(cat "$root"/internal/tools/pins/*.txt | cksum)
else
  if [[ -z ${RELEASES_URL:-} ]]; then
    [[ -n ${ACTION_REPOSITORY:-} ]] || refuse "an Action that is used by its path has no releases of its own; set version: source, or releases-url"
    export RELEASES_URL=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases
  fi
  folder=$RUNNER_TEMP/kaos-acceptance
  "$root/install.sh" "$folder" || refuse "no release was installed; check version and releases-url, or set version: source"
  pins=$("$folder/kaos-acceptance" version)
fi
echo "$folder" >>"$GITHUB_PATH"
{
  echo "pins=${pins%% *}"
  echo "artifact=kaos-acceptance-$GITHUB_JOB-$(od -An -N3 -tx1 /dev/urandom | tr -d ' ')"
} >>"$GITHUB_OUTPUT"
