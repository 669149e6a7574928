#!/usr/bin/env bash
# Runs Ginkgo's own command as users type it, and checks that it obeyed.
set -euo pipefail
cd "$(dirname "$0")/../acceptance"
PATH=$(dirname "$(go tool -n ginkgo)"):$PATH
export E2E_ARTIFACTS=$PWD/../artifacts/as-typed

ginkgo -p --label-filter=mcp
go run ../hack/ran -parallel -label mcp "$E2E_ARTIFACTS/run.json"

ginkgo --focus "delegation"
go run ../hack/ran -text delegation "$E2E_ARTIFACTS/run.json"
