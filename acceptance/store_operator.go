package acceptance

import (
	"context"
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// conditionsOf gives each condition as "Type=Status Reason".
func conditionsOf(ctx context.Context, ref cluster.Ref) (conditions []string, err error) {
	var resource struct {
		Status struct {
			Conditions []struct{ Type, Status, Reason string }
		}
	}
	object, err := ref.Object(ctx)
	if err == nil {
		err = json.Unmarshal(must(object.MarshalJSON()), &resource)
	}
	for _, c := range resource.Status.Conditions {
		conditions = append(conditions, c.Type+"="+c.Status+" "+c.Reason)
	}
	return conditions, err
}

var _ = Describe("For a MemoryStore, the operator", ofOperator, unconfirmed, Label("core", "operator", "schema"), needsStores, func() {
	const external = "storage: {type: external, external: {connectionSecretRef: {name: dsn, key: dsn}, embeddingDims: 8, collection: notes}}"
	var app *suite.App

	BeforeEach(func() { app = suite.Load("memory/parts.yaml").Park() })

	It("makes a claim of the given size, and mounts it", func(ctx SpecContext) {
		store := app.Edit("store", "spec: {storage: {local: {persistentVolume: {size: 1Gi}}}}").Deploy(ctx, "store").Get("store")
		Eventually(ctx, store.Children).Should(ConsistOf("Deployment", "Service", "HTTPRoute"))

		var claim corev1.PersistentVolumeClaim
		Expect(store.Beside(ctx, store.ChildName()+"-data", &claim)).To(Succeed())
		Expect(claim.Spec).To(HaveShape(`{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`))
		Expect(store.Container(ctx)).To(HaveShape(`{name: memory, volumeMounts: [{mountPath: /data/memory}],
			readinessProbe: {httpGet: {path: /readyz, port: 8080}}, livenessProbe: {httpGet: {path: /healthz, port: 8080}}}`))
	})

	It("runs two replicas with a disruption budget on external storage, and passes each setting on", func(ctx SpecContext) {
		store := app.Edit("store", "spec: {"+external+`, shortTerm: {tokenBudget: 90, hardEventCap: 9}, defaultFailureMode: strict, requestConcurrency: 3,
			mediumTerm: {enabled: true, compactionTrigger: 80, compactionTarget: 8, digestRetention: 7, systemPrompt: Sum.},
			longTerm: {enabled: false, defaultTopK: 6, rerank: true, extraction: {concurrency: 5, maxRetries: 4, systemPrompt: Pick.}}}`).Deploy(ctx, "store").Get("store")

		Eventually(ctx, store.Deployment).Should(HaveShape(`{spec: {replicas: 2}}`))
		Eventually(ctx, store.Beside).WithArguments(store.ChildName(), &policyv1.PodDisruptionBudget{}).Should(Succeed())
		env := must(store.Env(ctx))
		for name, value := range map[string]string{
			"STORAGE_TYPE": "external", "EXTERNAL_DSN": "", "EXTERNAL_DIMS": "8", "EXTERNAL_COLLECTION": "notes", "TOKEN_BUDGET": "90", "HARD_EVENT_CAP": "9",
			"SUMMARIZATION_MODEL": "scripted", "EMBEDDING_MODEL": "spare", "DEFAULT_FAILURE_MODE": "strict", "REQUEST_CONCURRENCY": "3",
			"ROLLING_SUMMARY": "true", "COMPACTION_TRIGGER": "80", "COMPACTION_TARGET": "8", "DIGEST_RETENTION": "7", "SUMMARIZATION_SYSTEM_PROMPT": "Sum.",
			"LONG_TERM_ENABLED": "false", "DEFAULT_TOP_K": "6", "RERANK": "true", "EXTRACTION_CONCURRENCY": "5", "EXTRACTION_MAX_RETRIES": "4", "EXTRACTION_SYSTEM_PROMPT": "Pick.",
		} {
			Expect(env).To(HaveKeyWithValue("KAOS_MEMORY_"+name, value))
		}
	})

	It("waits for a ModelAPI that is missing, and then for it to be ready", func(ctx SpecContext) {
		store := app.Edit("store", "spec: {models: {embedding: {modelAPI: late-model}}}").Deploy(ctx, "store").Get("store")
		Eventually(ctx, store.State).Should(BeUnready("Pending", "embedding ModelAPI %q not found", app.Name("late-model")))

		app.Apply(ctx, "late-model")
		Eventually(ctx, store.State).Should(BeUnready("Pending", "embedding ModelAPI %q is not ready", app.Name("late-model")))
		Expect(store.Children(ctx)).To(BeEmpty())
	})

	It("starts a new Agent without the store, and says so, when waitForDependencies is false", func(ctx SpecContext) {
		agent := app.Apply(ctx, "agent").Get("agent")
		Eventually(ctx, conditionsOf).WithArguments(agent).Should(ContainElement(HavePrefix("MemoryDegraded=True")))
		Expect(agent.Env(ctx)).To(HaveShape(`{MEMORY_TYPE: remote, MEMORY_STORE_ENDPOINT: <absent>}`))
	})

	It("holds a new Agent until the store is there and ready", func(ctx SpecContext) {
		suite.Shared(ctx, "shared-model")
		agent := app.Edit("agent", "spec: {waitForDependencies: null, modelAPI: shared-model, model: scripted}").Apply(ctx, "agent").Get("agent")
		Eventually(ctx, agent.State).Should(BeUnready("Waiting", "MemoryStore %s not found", app.Name("store")))

		app.Apply(ctx, "store")
		Eventually(ctx, agent.State).Should(BeUnready("Waiting", "MemoryStore %s is not ready", app.Name("store")))
		Expect(agent.Children(ctx)).To(BeEmpty())
	})

	It("fails an Agent that would read more widely than the store allows", func(ctx SpecContext) {
		app.Edit("store", "spec: {maxReadScope: session}").Edit("agent", "spec: {config: {memory: {maxReadScope: agent}}}").Apply(ctx, "store", "agent")
		Eventually(ctx, app.Get("agent").State).Should(And(HaveField("Status.Phase", "Failed"), HaveField("Status.Ready", false)))
	})

	It("gives an Agent its memory settings, and takes the store from it when that goes", Label("memory-store"), suite.Needs(capability.RemoteMemory), early, func(ctx SpecContext) {
		app.Edit("agent", "spec: {config: {memory: {tools: read, failureMode: strict, clientParams: {tokenBudget: 55}}}}").Unpark("store").Deploy(ctx, "store").Apply(ctx, "agent")
		agent := app.Get("agent")
		Eventually(ctx, agent.Env).Should(HaveShape(`{MEMORY_STORE_ENDPOINT: %s, MEMORY_MAX_READ_SCOPE: agent, MEMORY_TOOLS: read, MEMORY_FAILURE_MODE: strict,
			MEMORY_SHORT_TERM_TOKEN_BUDGET: "55"}`, must(app.Get("store").State(ctx)).Status.Endpoint))

		app.Delete(ctx, "store")
		Eventually(ctx, conditionsOf).WithArguments(agent).Should(ContainElement(HavePrefix("MemoryDegraded=True")))
		Eventually(ctx, agent.Env).ShouldNot(HaveKey("MEMORY_STORE_ENDPOINT"))
	})

	DescribeTable("has a schema that rejects",
		func(ctx SpecContext, name, patch string) {
			Expect(app.DryRun(ctx, name)).To(Succeed())
			Expect(app.Edit(name, patch).DryRun(ctx, name)).To(Satisfy(apierrors.IsInvalid))
		},
		Entry("two replicas on one volume", "store", "spec: {replicas: 2}"),
		Entry("external storage with no connection", "store", "spec: {storage: {type: external}}"),
		Entry("a store without an embedding model", "store", "spec: {models: {embedding: null}}"),
		Entry("a compactionTrigger above the tokenBudget", "store", "spec: {shortTerm: {tokenBudget: 64}, mediumTerm: {compactionTrigger: 65}}"),
		Entry("a compactionTarget at the compactionTrigger", "store", "spec: {mediumTerm: {compactionTrigger: 100, compactionTarget: 100}}"),
		Entry("a scope beyond the session with no store", "agent", "spec: {config: {memory: {type: local, memoryStore: null, maxReadScope: agent}}}"),
		Entry("remote memory with no store", "agent", "spec: {config: {memory: {memoryStore: null}}}"),
		Entry("local memory with a store", "agent", "spec: {config: {memory: {type: local}}}"),
		Entry("an AccessGrant for an unknown kind of subject", suite.Needs(capability.AccessGrant), "grant", "spec: {subjects: [{kind: Robot, name: any}]}"),
	)
})
