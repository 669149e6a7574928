SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DEFAULT_GOAL := help

GINKGO_FLAGS ?=

# A first build is mostly generated API clients, whose speed no run would notice. So it writes no debug
# information, inlines only in Go's own library, and does not optimise those. Every target shares the flags, and so Go's cache.
# Lint includes vet, which would otherwise read every dependency again before a test.
# Kustomize's support for Go plugins would make the linker keep all dead code, and call the C linker.
tags = kustomize_disable_go_plugin_support
ifeq ($(findstring -dwarf,$(GOFLAGS)),)
export GOFLAGS := -tags=$(tags) $(shell go env GOFLAGS) -vet=off '-gcflags=all=-dwarf=false -l' -gcflags=std=-dwarf=false \
	$(foreach generated,k8s.io/api github.com/chromedp/cdproto $(addprefix k8s.io/client-go/,applyconfigurations informers kubernetes listers),'-gcflags=$(generated)/...=-dwarf=false -l -N')
endif

# These reach the shell as variables, unexpanded, so quotes and dollars in them need no care.
override LABEL := $(value LABEL)
override FOCUS := $(value FOCUS)
export LABEL FOCUS DEFECT COUNT SEED BASELINE

command = bin/kaos-acceptance

# Specs in _test.go files are not in the program, so the package's test binary then stands in for it.
extra-specs = $(filter-out acceptance/suite_test.go acceptance/command_test.go,$(wildcard acceptance/*_test.go))
with-extra-specs = go test -c -tags=$(tags),command -ldflags='-s -w' -o $(command)-tests ./acceptance; $(command)-tests

# Go's own flags need Ginkgo's command, which builds with them.
go-flags = $(findstring -race,$(GINKGO_FLAGS))$(findstring -cover,$(GINKGO_FLAGS))$(findstring -tags,$(GINKGO_FLAGS))

runner = $(if $(go-flags),go tool ginkgo --procs=$(or $(1),4),$(if $(extra-specs),$(with-extra-specs),$(command)) run $(if $(1),--procs=$(1)))

# The run ends with make or this shell. Ginkgo would ignore a SIGTERM, so "|| exit" keeps the shell there to take it.
specs = export E2E_OWNER_PIDS="$$PPID $$$$"; $(call runner,$(1)) \
	--label-filter="$$LABEL" $${FOCUS:+--focus="$$FOCUS"} $(GINKGO_FLAGS) $(if $(go-flags),./acceptance) || exit

# KAOS's targets mean a cluster: the one in KUBECONFIG, or else the one that kind-create made.
on-cluster = if [[ -z $${KUBECONFIG:-} && -f .kind/kubeconfig ]]; then export KUBECONFIG=$$PWD/.kind/kubeconfig; fi; export E2E_TARGET=cluster;

.PHONY: help build as-typed prefetch forget-reports acceptance examples unit test lint generate defects coverage mutants durations bench dist image sandbox-up sandbox-down e2e-test e2e-test-seq e2e-clean \
	kind-create kind-load-images kind-e2e-install-kaos kind-e2e-run-tests kind-delete

help: ## List the targets
	@grep -E '^[a-z0-9-]+:.*## ' Makefile | sed 's/:.*## /|/' | awk -F'|' '{printf "%-22s %s\n", $$1, $$2}'

build: ## Build bin/kaos-acceptance
	@hack/build.sh $(command)

# A build that fails must not leave the last run's verdict behind.
forget-reports:
	@$(if $(findstring -failed,$(GINKGO_FLAGS)),,hack/forget-reports.sh "$${E2E_ARTIFACTS:-artifacts}")

# A first run on the sandbox installs its tools while it compiles, on whichever core the compiler leaves idle.
prefetch:
	@[[ -x $(command) || -n $${GATEWAY_URL:-}$${OPERATOR_MANAGED_EXTERNALLY:-}$${HELM_VALUES_FILE:-} || $${E2E_TARGET:-} == cluster ]] || \
		nice -n 19 go run ./hack/prefetch control-plane litellm agent fastmcp

acceptance: forget-reports ## Run the specs in parallel; LABEL= and FOCUS= narrow it
	@$(MAKE) --no-print-directory --jobs=2 build prefetch
	@$(call specs,$(PROCS))

as-typed: ## Run Ginkgo's own command as users type it, and check which specs ran
	@hack/as-typed.sh

# The library has real images, so it needs containers.
has-containers = $(and $(filter Linux,$(shell uname)),$(filter containers,$(or $(E2E_ISOLATION),containers)))

examples: forget-reports build ## Run the scenarios in examples/
	@$(if $(has-containers),go run ./hack/exampleimages .images)
	@$(command) test $(if $(has-containers),--image-map=.images/images.yaml,'--label-filter=!containers') examples

unit: ## Run the project's tests that need no sandbox and no browser
	@go test -short $$(go list ./... | grep -vE '/(acceptance|integration)$$')

test: build ## Run all the project's own tests
	@go test -count=1 -timeout=$(if $(WHOLE_RUNS),60m,20m) $$(go list ./... | grep -v '/acceptance$$')
	@"$$($(command) tools python-checks)/pytest" --quiet

lint: build ## Lint Go, Python, shell and workflows
	@PATH=$$($(command) tools lint python-checks):$$PATH hack/lint.sh

generate: ## Regenerate the stand-in's CRDs
	go generate ./...

defects: build ## Inject each defect and show which specs catch it; DEFECT=, LABEL= and FOCUS= narrow it
	@$(command) defects --defect="$${DEFECT:-}" --label="$$LABEL" --focus="$$FOCUS"

coverage: build ## Show which lines of KAOS's Python code the specs run; LABEL= and FOCUS= narrow it
	@$(command) coverage --label="$$LABEL" --focus="$$FOCUS"

mutants: build ## Change KAOS's Python code at random, and show which changes the specs catch; takes COUNT=, SEED= and HARMLESS=1
	@$(command) mutants $${COUNT:+--count="$$COUNT"} $${SEED:+--seed="$$SEED"} $(if $(filter-out 0,$(HARMLESS)),--harmless)

durations: ## Record the last whole run's durations, by which --shard splits the specs
	@go run ./hack/durations "$${E2E_ARTIFACTS:-artifacts}/run.json" internal/run/selection/durations.json

bench: build ## Measure speed and memory, and write artifacts/bench.json; BASELINE= times another build beside it
	@go run ./hack/bench --procs=$(or $(PROCS),4) --baseline="$${BASELINE:-}" --label="$$LABEL" --rounds=$(or $(ROUNDS),2)

dist: ## Write archives for Linux and macOS to dist/
	@hack/dist.sh

image: ## Write the image for job to dist/; it needs no Docker
	@hack/dist.sh image

sandbox-up: build ## Start a sandbox that stays up; then source .sandbox/env
	@$(command) sandbox up

sandbox-down: build ## Stop it
	@$(command) sandbox down

e2e-test: forget-reports build ## Run the specs on a cluster, in parallel
	@$(on-cluster) $(call specs,$(PROCS))

e2e-test-seq: forget-reports build ## Run them one at a time
	@$(on-cluster) $(call specs,1)

e2e-clean: build ## Remove what finished runs left on a cluster; DRY_RUN=1 only lists it
	@$(on-cluster) $(command) sweep $(if $(filter-out 0,$(DRY_RUN)),--dry-run)

kind-create: ## Create a KIND cluster, with its kubeconfig in .kind/
	@hack/kind/create.sh

kind-load-images: ## Load KAOS's published or locally built images into it
	@hack/kind/load-images.sh

kind-e2e-install-kaos: ## Install KAOS, Envoy Gateway and MetalLB on it
	@hack/kind/install-kaos.sh

kind-e2e-run-tests: forget-reports build ## Do those two, then run the specs there
	@hack/kind/load-images.sh
	@hack/kind/install-kaos.sh
	@export KUBECONFIG=$$PWD/.kind/kubeconfig E2E_TARGET=cluster E2E_CONTEXT= E2E_CHART= HELM_VALUES_FILE= OPERATOR_MANAGED_EXTERNALLY=1; $(call specs,$(PROCS))

kind-delete: ## Delete that cluster
	@hack/kind/delete.sh
