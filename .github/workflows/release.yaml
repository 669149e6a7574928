name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
  packages: write

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      VERSION: ${{ github.ref_name }}
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v7
      - uses: ./.github/actions/setup
      - run: make dist && make image PLATFORMS='linux/amd64 linux/arm64'
      - name: Try the archive
        run: tar -xzf dist/*_linux_amd64.tar.gz --strip-components=1 -C "$RUNNER_TEMP" && "$RUNNER_TEMP/kaos-acceptance" --label-filter=smoke
      - name: Push the image
        run: |
          version=${VERSION#v}
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$version
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          for architecture in amd64 arm64; do
            docker load --input "dist/kaos-acceptance_${version}_image_$architecture.tar"
            docker tag "kaos-acceptance:$version" "$image-$architecture"
            docker push "$image-$architecture"
          done
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - name: Publish
        run: |
          (cd dist && sha256sum -- *_image_*.tar >>"kaos-acceptance_${VERSION#v}_checksums.txt")
          gh release create "$VERSION" dist/* --verify-tag --generate-notes
