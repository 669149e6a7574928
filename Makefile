SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

# Specs mostly wait, so more processes than cores pay off.
PROCS ?= 4
GINKGO_FLAGS ?=

# These reach the shell as variables, unexpanded, so quotes and dollars in them need no care.
override LABEL := $(value LABEL)
override FOCUS := $(value FOCUS)
export LABEL FOCUS DEFECT

e2ectl = go run ./hack/e2ectl

# The run ends with make or this shell. Ginkgo would ignore a SIGTERM, so "|| exit" keeps the shell there to take it.
ginkgo = E2E_OWNER_PIDS="$$PPID $$$$" go tool ginkgo --procs=$(1) --timeout=1h $(if $(GITHUB_ACTIONS),--github-output --poll-progress-after=5m) \
	--label-filter="$$LABEL" $${FOCUS:+--focus="$$FOCUS"} $(GINKGO_FLAGS) ./acceptance || exit

# KAOS's targets mean a cluster: the one in KUBECONFIG, or else the one that kind-create made.
on-cluster = if [[ -z $${KUBECONFIG:-} && -f .kind/kubeconfig ]]; then export KUBECONFIG=$$PWD/.kind/kubeconfig; fi; export E2E_TARGET=cluster;

.PHONY: help acceptance test lint generate defects bench dist sandbox-up sandbox-down e2e-test e2e-test-seq e2e-clean \
	kind-create kind-load-images kind-e2e-install-kaos kind-e2e-run-tests kind-delete

help: ## List the targets
	@grep -E '^[a-z0-9-]+:.*## ' Makefile | sed 's/:.*## /|/' | awk -F'|' '{printf "%-22s %s\n", $$1, $$2}'

acceptance: ## Run every spec in parallel; LABEL= and FOCUS= narrow it
	@$(call ginkgo,$(PROCS))

test: ## Run the project's own tests
	@go test -count=1 -timeout=20m $$(go list ./... | grep -v '/acceptance$$')
	@"$$($(e2ectl) tools python-checks)/pytest" --quiet

lint: ## Lint Go, Python, shell and workflows
	@PATH=$$($(e2ectl) tools lint python-checks):$$PATH hack/lint.sh

generate: ## Regenerate the stand-in's CRDs
	go generate ./...

defects: ## Inject each defect and show which specs catch it; DEFECT=, LABEL= and FOCUS= narrow it
	@$(e2ectl) defects --defect="$${DEFECT:-}" --label="$$LABEL" --focus="$$FOCUS"

bench: ## Measure speed and memory, and write artifacts/bench.json
	@go run ./hack/bench --procs=$(PROCS)

dist: ## Write archives for Linux and macOS to dist/
	@hack/dist.sh

sandbox-up: ## Start a sandbox that stays up; then source .sandbox/env
	@$(e2ectl) sandbox up

sandbox-down: ## Stop it
	@$(e2ectl) sandbox down

e2e-test: ## Run the specs on a cluster, in parallel
	@$(on-cluster) $(call ginkgo,$(PROCS))

e2e-test-seq: ## Run them one at a time
	@$(on-cluster) $(call ginkgo,1)

e2e-clean: ## Remove what finished runs left on a cluster; DRY_RUN=1 only lists it
	@$(on-cluster) $(e2ectl) sweep $(if $(filter-out 0,$(DRY_RUN)),--dry-run)

kind-create: ## Create a KIND cluster, with its kubeconfig in .kind/
	@hack/kind/create.sh

kind-load-images: ## Load KAOS's published or locally built images into it
	@hack/kind/load-images.sh

kind-e2e-install-kaos: ## Install KAOS, Envoy Gateway and MetalLB on it
	@hack/kind/install-kaos.sh

kind-e2e-run-tests: ## Do those two, then run the specs there
	@hack/kind/load-images.sh
	@hack/kind/install-kaos.sh
	@export KUBECONFIG=$$PWD/.kind/kubeconfig E2E_TARGET=cluster E2E_CONTEXT= OPERATOR_MANAGED_EXTERNALLY=1; $(call ginkgo,$(PROCS))

kind-delete: ## Delete that cluster
	@hack/kind/delete.sh
