#!/usr/bin/env bash
# Deletes the KIND cluster, if this checkout made it.
source "$(dirname "$0")/lib.sh"
need kind

if ! made_here; then
  echo "This checkout made no cluster named $cluster, so nothing is deleted."
  exit 0
fi
kind delete cluster --name "$cluster" --kubeconfig "$KUBECONFIG"
rm -rf "$state"
