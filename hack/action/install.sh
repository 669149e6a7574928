#!/usr/bin/env bash
# The Action's first step. It puts the command on PATH, and gives the key of its tool cache and the artifact's name.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

if [[ $VERSION == source ]]; then
  make -C "$root" build
  folder=$root/bin
  pins=$(cat "$root"/internal/tools/pins/*.txt | cksum)
else
  folder=$RUNNER_TEMP/kaos-acceptance
  "$root/install.sh" "$folder"
  pins=$("$folder/kaos-acceptance" version)
fi
echo "$folder" >>"$GITHUB_PATH"
{
  echo "pins=${pins%% *}"
  echo "artifact=kaos-acceptance-$GITHUB_JOB-$(od -An -N3 -tx1 /dev/urandom | tr -d ' ')"
} >>"$GITHUB_OUTPUT"
