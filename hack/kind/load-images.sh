#!/usr/bin/env bash
# Loads KAOS's images into the KIND cluster. One that Docker already has is used as it is.
source "$(dirname "$0")/lib.sh"
need kind docker
need_cluster

for image in "$OPERATOR_IMAGE" "$AGENT_IMAGE" "$PYTHON_STRING_IMAGE" "$LITELLM_IMAGE"; do
  if ! docker image inspect "$image" >/dev/null 2>&1; then
    docker pull "$image" || die "$image is neither built nor published; build it, or set KAOS_VERSION or that image's variable"
  fi
  kind load docker-image "$image" --name "$cluster"
done
