#!/usr/bin/env bash
# Loads KAOS's images into the KIND cluster. One that Docker already has is used as it is.
source "$(dirname "$0")/lib.sh"
need kind docker
need_cluster

archive=$(mktemp)
trap 'rm -f "$archive"' EXIT
# On Docker's containerd image store, an archive names platforms that were never pulled, and kind fails on them.
# Docker before 28 has no such flag.
platform=()
if [[ $(docker image save --help) == *--platform* ]]; then
  platform=(--platform "linux/$(docker version --format '{{.Server.Arch}}')")
fi

images=("$OPERATOR_IMAGE" "$AGENT_IMAGE" "$PYTHON_STRING_IMAGE" "$LITELLM_IMAGE")
# Older releases lack these, so the cluster pulls a published one only if a spec needs it.
for image in "$MEMORY_IMAGE" "$CODE_MODE_IMAGE"; do
  if [[ $image != "$published_memory" && $image != "$published_code_mode" ]] || docker image inspect "$image" >/dev/null 2>&1; then
    images+=("$image")
  fi
done

for image in "${images[@]}"; do
  if ! docker image inspect "$image" >/dev/null 2>&1; then
    docker pull "$image" || die "$image is neither built nor published; build it, or set KAOS_VERSION or that image's variable"
  fi
  docker save ${platform[@]+"${platform[@]}"} --output "$archive" "$image"
  kind load image-archive "$archive" --name "$cluster"
done
