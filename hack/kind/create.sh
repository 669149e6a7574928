#!/usr/bin/env bash
# Creates the KIND cluster, with a kubeconfig of its own.
source "$(dirname "$0")/lib.sh"
need kind docker

if cluster_exists; then
  made_here || die "a KIND cluster named $cluster exists, and was not made here; set KIND_CLUSTER_NAME to another name"
  kind export kubeconfig --name "$cluster" --kubeconfig "$KUBECONFIG"
else
  if [[ -f $state/name ]] && ! made_here; then
    die "this checkout already has the cluster $(cat "$state/name"); run make kind-delete first, without KIND_CLUSTER_NAME"
  fi
  mkdir -p "$state"
  echo "$cluster" >"$state/name"
  kind create cluster --name "$cluster" --kubeconfig "$KUBECONFIG" --wait 5m
fi
echo "Cluster $cluster is up. For kubectl: export KUBECONFIG='$KUBECONFIG'"
