#!/usr/bin/env bash
# Writes an archive for each of PLATFORMS, and their checksums, to DIST_DIR. With "image" it writes an image for each instead.
# Unlike GoReleaser, it takes PLATFORMS, VERSION and DIST_DIR from make, and shares Go's build cache with the tests.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
version=${version#v}
mkdir -p "${DIST_DIR:=dist}"
dist=$(cd "$DIST_DIR" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
export CGO_ENABLED=${CGO_ENABLED:-0}

build() { go build -tags=kustomize_disable_go_plugin_support -ldflags="-s -w -X '$(go list -m)/internal/cli.released=$version'" -o "$1/" ./cmd/kaos-acceptance; }

if [[ ${1:-} == image ]]; then
  for platform in ${PLATFORMS:-linux/$(go env GOARCH)}; do
    CGO_ENABLED=0 GOOS=linux GOARCH=${platform#*/} build "$stage"
    go run ./hack/image "$stage/kaos-acceptance" "${platform#*/}" "$version" "$dist/kaos-acceptance_${version}_image_${platform#*/}.tar"
  done
  exit
fi

archives=()
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  export GOOS=${platform%/*} GOARCH=${platform#*/}
  name=kaos-acceptance_${version}_${GOOS}_$GOARCH
  echo "Building $name"
  top=$stage/$name
  mkdir -p "$top/manifests"
  build "$top"
  cp -R README.md CHANGELOG.md LICENSE docs examples "$top"
  rm "$top"/docs/*.go
  cp -R manifests/rbac "$top/manifests"
  tar -czf "$dist/$name.tar.gz" -C "$stage" "$name"
  archives+=("$name.tar.gz")
done

cd "$dist"
if command -v sha256sum >/dev/null; then checksum=(sha256sum); else checksum=(shasum -a 256); fi
"${checksum[@]}" "${archives[@]}" | tee "kaos-acceptance_${version}_checksums.txt"
