#!/usr/bin/env bash
# Writes an archive for each of PLATFORMS, and their checksums, to DIST_DIR.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo dev)}
version=${version#v}
mkdir -p "${DIST_DIR:=dist}"
dist=$(cd "$DIST_DIR" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
export CGO_ENABLED=${CGO_ENABLED:-0}

go mod download sigs.k8s.io/gateway-api
gateway_api=$(go list -m -f '{{.Dir}}' sigs.k8s.io/gateway-api)

archives=()
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  export GOOS=${platform%/*} GOARCH=${platform#*/}
  name=kaos-acceptance_${version}_${GOOS}_$GOARCH
  echo "Building $name"
  top=$stage/$name
  mkdir -p "$top/libexec/gateway-api" "$top/manifests"
  go build -ldflags='-s -w' -o "$top/libexec/" ./hack/e2ectl github.com/onsi/ginkgo/v2/ginkgo
  go test -c -ldflags='-s -w' -o "$top/libexec/acceptance.test" ./acceptance
  install -m 644 "$gateway_api"/config/crd/standard/*.yaml "$gateway_api/LICENSE" "$top/libexec/gateway-api"
  echo "$version" >"$top/libexec/VERSION"
  cp -R hack/kaos-acceptance README.md LICENSE docs "$top"
  rm "$top"/docs/*.go
  cp -R manifests/rbac "$top/manifests"
  tar -czf "$dist/$name.tar.gz" -C "$stage" "$name"
  archives+=("$name.tar.gz")
done

cd "$dist"
if command -v sha256sum >/dev/null; then checksum=(sha256sum); else checksum=(shasum -a 256); fi
"${checksum[@]}" "${archives[@]}" | tee "kaos-acceptance_${version}_checksums.txt"
