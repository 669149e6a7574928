#!/usr/bin/env bash
# Rewrites each *.pypi.txt from the requirements on its first line. Needs uv.
set -euo pipefail
cd "$(dirname "$0")"
for list in *.pypi.txt; do
  head=$(head -n 1 "$list")
  pins=$(tr ' ' '\n' <<<"${head#\# }" | uv pip compile --quiet --universal --constraints intel-mac.limits --python-version 3.12 --no-header --no-annotate -)
  printf '%s\n%s\n' "$head" "$pins" >"$list"
done
