#!/usr/bin/env bash
# Installs KAOS, Envoy Gateway and MetalLB on the KIND cluster, with the pinned kaos CLI.
source "$(dirname "$0")/lib.sh"
need kind docker
need_cluster
[[ ${OPERATOR_IMAGE##*/} == *:* ]] || die "OPERATOR_IMAGE needs a tag, as in name:tag"
[[ -z ${HELM_VALUES_FILE:-} || -f $HELM_VALUES_FILE ]] || die "HELM_VALUES_FILE: there is no file at $HELM_VALUES_FILE"

if [[ -z ${KAOS_CLI:-} ]]; then
  tools=$(cd "$root" && go run ./cmd/kaos-acceptance tools kaos-cli helm kubectl)
  KAOS_CLI=${tools%%:*}/kaos
  PATH=$tools:$PATH
fi

# internal/tools/pins/helm.conda.txt says how a newer Helm makes the CLI do this.
need helm kubectl
helm_version=$(helm version --template '{{.Version}}')
[[ $helm_version =~ ^v?([0-9]+)\.([0-9]+)\.([0-9]+) ]] || die "helm gives no version, but '$helm_version'; unset KAOS_CLI to get the pinned Helm"
if ((BASH_REMATCH[1] * 1000000 + BASH_REMATCH[2] * 1000 + BASH_REMATCH[3] >= 4002001)); then
  die "with Helm $helm_version the kaos CLI deletes the Gateway API's CRDs; put Helm 4.2.0 or older first on PATH, or unset KAOS_CLI"
fi

if [[ -n ${E2E_CHART:-} ]]; then
  cli_chart=(--chart-path "$E2E_CHART")
  helm_chart=("$E2E_CHART")
else
  cli_chart=(--version "$KAOS_VERSION")
  helm_chart=(kaos/kaos-operator --version "$KAOS_VERSION")
fi

"$KAOS_CLI" system install --gateway-enabled --metallb-enabled --wait "${cli_chart[@]}" \
  --set "controllerManager.manager.image.repository=${OPERATOR_IMAGE%:*}" \
  --set "controllerManager.manager.image.tag=${OPERATOR_IMAGE##*:}" \
  --set controllerManager.manager.imagePullPolicy=IfNotPresent \
  --set "defaultImages.agentRuntime=$AGENT_IMAGE" \
  --set "defaultImages.mcpPythonString=$PYTHON_STRING_IMAGE" \
  --set "defaultImages.memoryService=$MEMORY_IMAGE" \
  --set "defaultImages.mcpFastmcpCodemode=$CODE_MODE_IMAGE" \
  --set "defaultImages.litellm=$LITELLM_IMAGE"

# The CLI takes no values file.
if [[ -n ${HELM_VALUES_FILE:-} ]]; then
  helm upgrade kaos "${helm_chart[@]}" --namespace kaos-system --reuse-values --values "$HELM_VALUES_FILE"
fi

# Neither new settings nor an image rebuilt under the same tag replace a running operator.
operator=(deployment --namespace kaos-system --selector app.kubernetes.io/name=kaos-operator)
kubectl rollout restart "${operator[@]}"
kubectl rollout status "${operator[@]}" --timeout=5m

# The CLI only warns when Envoy Gateway or MetalLB fails.
if ! kubectl wait gateway/kaos-gateway --namespace kaos-system --for=condition=Programmed --timeout=5m; then
  kubectl describe gateway/kaos-gateway --namespace kaos-system || true
  die "the Gateway is not Programmed; look at the pods in envoy-gateway-system and metallb-system"
fi
