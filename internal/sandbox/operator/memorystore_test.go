package operator

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

// prefixed gives the variables of a list in which each lacks "KAOS_MEMORY_".
func prefixed(variables ...string) []string {
	var full []string
	for _, variable := range variables {
		full = append(full, "KAOS_MEMORY_"+variable)
	}
	return full
}

func TestAStoresVariables(t *testing.T) {
	models := prefixed("MODEL_BASE_URL=http://llm/v1", "SUMMARIZATION_MODEL=gpt", "EMBEDDING_MODEL=ada")
	local := slices.Concat(prefixed("STORAGE_TYPE=local", "LOCAL_PATH=/data/memory"), models)
	tests := map[string]struct {
		spec string
		want []string
	}{
		"local": {localStore, local},
		"a local collection": {
			storeModels + ", storage: {type: local, local: {collection: c}}",
			slices.Concat(prefixed("STORAGE_TYPE=local", "LOCAL_PATH=/data/memory", "LOCAL_COLLECTION=c"), models),
		},
		"external": {
			storeModels + ", storage: {type: external, external: {connectionSecretRef: {name: db, key: dsn}, embeddingDims: 8, collection: c}}",
			slices.Concat(prefixed("STORAGE_TYPE=external", "EXTERNAL_DSN from db/dsn", "EXTERNAL_DIMS=8", "EXTERNAL_COLLECTION=c"), models),
		},
		"every setting": {
			localStore + `, defaultFailureMode: strict, requestConcurrency: 1, shortTerm: {tokenBudget: 90, hardEventCap: 2},
				mediumTerm: {enabled: true, compactionTrigger: 80, compactionTarget: 40, digestRetention: 3, systemPrompt: sum},
				longTerm: {enabled: false, defaultTopK: 4, scoreThreshold: 0.5, rerank: true, extraction: {concurrency: 5, maxRetries: 0, systemPrompt: ext}}`,
			slices.Concat(local, prefixed(strings.Fields(`TOKEN_BUDGET=90 HARD_EVENT_CAP=2
				ROLLING_SUMMARY=true COMPACTION_TRIGGER=80 COMPACTION_TARGET=40 DIGEST_RETENTION=3 SUMMARIZATION_SYSTEM_PROMPT=sum
				LONG_TERM_ENABLED=false DEFAULT_TOP_K=4 SCORE_THRESHOLD=0.5 RERANK=true
				EXTRACTION_CONCURRENCY=5 EXTRACTION_MAX_RETRIES=0 EXTRACTION_SYSTEM_PROMPT=ext DEFAULT_FAILURE_MODE=strict REQUEST_CONCURRENCY=1`)...)),
		},
		"telemetry, and then its own": {
			localStore + ", telemetry: {enabled: true, endpoint: otel}, container: {env: [{name: OWN, value: x}]}",
			slices.Concat(local, []string{
				"OTEL_SDK_DISABLED=false", "OTEL_SERVICE_NAME=memorystore-demo", "OTEL_EXPORTER_OTLP_ENDPOINT=otel",
				"OTEL_RESOURCE_ATTRIBUTES=service.namespace=ns,kaos.resource.name=memorystore-demo",
				"OTEL_PYTHON_FASTAPI_EXCLUDED_URLS=/health,/ready", "OWN=x",
			}),
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, "MemoryStore", test.spec)
			c.Expect(c.env()).To(Equal(test.want))
		})
	}
}

func TestALocalStoreKeepsItsDataOnAClaimThatNeverChanges(t *testing.T) {
	for volume, size := range map[string]string{"{}": "5Gi", "{size: 1Gi}": "1Gi"} {
		c := deploy(t, "MemoryStore", storeModels+", storage: {type: local, local: {persistentVolume: "+volume+"}}")
		c.edit(storeModels + ", storage: {type: local, local: {persistentVolume: {size: 9Gi}}}")
		claim := get(c, "memorystore-demo-data", &corev1.PersistentVolumeClaim{})
		c.expectYAML(claim.Spec, "{accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}}")
		c.expectYAML(c.pod().Volumes, "[{name: data, persistentVolumeClaim: {claimName: memorystore-demo-data}}]")
		c.expectYAML(c.pod().Containers[0].VolumeMounts, "[{name: data, mountPath: /data/memory}]")
	}
}

func TestAnExternalStoreHasADisruptionBudgetFromTwoReplicasOn(t *testing.T) {
	c := deploy(t, "MemoryStore", externalStore)
	c.Expect(c.deployment().Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
	budget := get(c, "memorystore-demo", &policyv1.PodDisruptionBudget{})
	c.expectYAML(budget.Spec, "{minAvailable: 1, selector: {matchLabels: {app: memorystore, memorystore: demo}}}")

	c.edit(externalStore + ", replicas: 1")
	c.Expect(c.deployment().Spec.Replicas).To(HaveValue(BeEquivalentTo(1)))
	c.Expect(c.children()).To(ConsistOf("Deployment/memorystore-demo", "Service/memorystore-demo", "HTTPRoute/memorystore-demo"))
}

func TestAChangedModelAPIReconcilesTheStoresBesideIt(t *testing.T) {
	c := deploy(t, "MemoryStore", localStore)
	changed := &api.ModelAPI{ObjectMeta: named("llm")}
	c.Expect(c.kind.affected(c.ctx, changed)).To(ConsistOf(request("demo"), request("store"), request("late")))
	changed.Namespace = "other"
	c.Expect(c.kind.affected(c.ctx, changed)).To(BeEmpty())
}
