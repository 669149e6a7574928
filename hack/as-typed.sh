#!/usr/bin/env bash
# Runs Ginkgo's own command as users type it, and checks that it obeyed.
set -euo pipefail
cd "$(dirname "$0")/../acceptance"
go build -o ../bin/ github.com/onsi/ginkgo/v2/ginkgo # go tool would compile Go's library again, without make's flags
export PATH=$PWD/../bin:$PATH E2E_ARTIFACTS=$PWD/../artifacts/as-typed

ginkgo -p --label-filter=mcp
go run ../hack/ran -parallel -label mcp "$E2E_ARTIFACTS/run.json"

ginkgo --focus "delegation"
go run ../hack/ran -text delegation "$E2E_ARTIFACTS/run.json"
