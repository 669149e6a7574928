#!/usr/bin/env bash
# Rewrites each *.pypi.txt, or those that are named, from the requirements on its first line. Needs uv.
set -euo pipefail
cd "$(dirname "$0")"
(($# > 0)) || set -- *.pypi.txt
for list; do
  head=$(head -n 1 "$list")
  pins=$(tr ' ' '\n' <<<"${head#\# }" | uv pip compile --quiet --universal --constraints intel-mac.limits --python-version 3.12 --no-header --no-annotate -)
  printf '%s\n%s\n' "$head" "$pins" >"$list"
done
