#!/bin/sh
# Downloads a release's archive for this machine, checks it, and puts the program in the folder $1, or else in this one.
# RELEASES_URL says where the releases are, and VERSION names one other than the latest.
set -eu

folder=${1:-.}
releases=${RELEASES_URL:-}
refuse() {
  echo "install: $1" >&2
  exit 1
}

# A script that is piped into sh cannot know where it came from.
[ -n "$releases" ] || refuse "RELEASES_URL is not set; set it to https://github.com/OWNER/kaos-acceptance/releases, or run make build in a clone"

case $(uname -s)/$(uname -m) in
  Linux/x86_64) platform=linux_amd64 ;;
  Linux/aarch64 | Linux/arm64) platform=linux_arm64 ;;
  Darwin/x86_64) platform=darwin_amd64 ;;
  Darwin/arm64) platform=darwin_arm64 ;;
  *) refuse "there are releases for Linux and macOS, on amd64 and arm64; on Windows, use WSL" ;;
esac

version=${VERSION:-latest}
if [ "$version" = latest ]; then
  version=$(curl -fsSL -o /dev/null -w '%{url_effective}' "$releases/latest") || refuse "$releases/latest cannot be read; check RELEASES_URL, or set VERSION"
  # GitHub leads back to the list when it is empty.
  [ "${version##*/}" != releases ] || refuse "$releases has no release yet; publish one, or run make build in a clone"
  version=${version##*/}
fi
version=${version#v}
name=kaos-acceptance_${version}_$platform

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for file in "$name.tar.gz" "kaos-acceptance_${version}_checksums.txt"; do
  curl -fsSL --retry 3 -o "$scratch/$file" "$releases/download/v$version/$file" || refuse "$releases has no $file; check VERSION"
done
if command -v sha256sum >/dev/null; then sum=$(sha256sum <"$scratch/$name.tar.gz"); else sum=$(shasum -a 256 <"$scratch/$name.tar.gz"); fi
grep -qF "${sum%% *}  $name.tar.gz" "$scratch"/*_checksums.txt || refuse "$name.tar.gz does not match its checksum; try again"

tar -xzf "$scratch/$name.tar.gz" -C "$scratch" "$name/kaos-acceptance"
mkdir -p "$folder"
mv -f "$scratch/$name/kaos-acceptance" "$folder/"
echo "Installed kaos-acceptance $version in $folder"
