package acceptance

import (
	"strings"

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

var _ = Describe("For a MemoryStore, the operator", ofOperator, unconfirmed, Label("core", "operator", "schema"), needsStores, func() {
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

	// Each number and text is unlike the others.
	const settings = `
		storage: {type: external, external: {connectionSecretRef: {name: dsn, key: dsn}, embeddingDims: 11, collection: notes}},
		shortTerm: {tokenBudget: 90, hardEventCap: 9}, defaultFailureMode: strict, requestConcurrency: 3,
		mediumTerm: {enabled: true, compactionTrigger: 80, compactionTarget: 8, digestRetention: 7, systemPrompt: Sum.},
		longTerm: {enabled: false, defaultTopK: 6, rerank: true, extraction: {concurrency: 5, maxRetries: 4, systemPrompt: Pick.}}`
	external := func(ctx SpecContext) cluster.Ref {
		GinkgoHelper()
		return app.Edit("store", "spec: {%s}", strings.ReplaceAll(settings, "\t", " ")).Deploy(ctx, "store").Get("store")
	}

	It("runs two replicas with a disruption budget on external storage, and passes each setting on", func(ctx SpecContext) {
		store := external(ctx)

		Eventually(ctx, store.Deployment).Should(HaveShape(`{spec: {replicas: 2}}`))
		Eventually(ctx, store.Beside).WithArguments(store.ChildName(), &policyv1.PodDisruptionBudget{}).Should(Succeed())
		Expect(store.Env(ctx)).To(ContainElements(
			"external", "11", "notes", "90", "9", "strict", "3", "80", "8", "7", "Sum.", "6", "5", "4", "Pick.", "scripted", "spare"))
	})

	It("waits for a ModelAPI that is missing, and then for it to be ready", func(ctx SpecContext) {
		store := app.Edit("store", "spec: {models: {embedding: {modelAPI: late-model}}}").Deploy(ctx, "store").Get("store")
		Eventually(ctx, store.State).Should(beHeld("Pending", app.Name("late-model")))

		app.Apply(ctx, "late-model")
		Eventually(ctx, app.Get("late-model").State).Should(beHeld("Pending"))
		Consistently(ctx, store.Children).Should(BeEmpty())
		Expect(store.State(ctx)).To(beHeld("Pending", app.Name("late-model")))
	})

	It("starts a new Agent without the store, and says so, when waitForDependencies is false", func(ctx SpecContext) {
		agent := app.Apply(ctx, "agent").Get("agent")
		Eventually(ctx, conditionsOf).WithArguments(agent).Should(ContainElement("MemoryDegraded=True"))
		Expect(agent.Env(ctx)).To(HaveShape(`{MEMORY_TYPE: remote, MEMORY_STORE_ENDPOINT: <absent>}`))
	})

	It("holds a new Agent until the store is there and ready", func(ctx SpecContext) {
		suite.Shared(ctx, "shared-hollow-model")
		agent := app.Edit("agent", "spec: {waitForDependencies: null, modelAPI: shared-hollow-model, model: scripted}").
			Apply(ctx, "agent").Get("agent")
		Eventually(ctx, agent.State).Should(beHeld("Waiting", app.Name("store")))

		app.Apply(ctx, "store")
		Eventually(ctx, app.Get("store").State).Should(beHeld("Pending"))
		Consistently(ctx, agent.Children).Should(BeEmpty())
		Expect(agent.State(ctx)).To(beHeld("Waiting", app.Name("store")))
	})

	It("fails an Agent that would read more widely than the store allows", func(ctx SpecContext) {
		app.Edit("store", "spec: {maxReadScope: session}").Edit("agent", "spec: {config: {memory: {maxReadScope: agent}}}").
			Apply(ctx, "store", "agent")
		Eventually(ctx, app.Get("agent").State).Should(And(HaveField("Status.Phase", "Failed"), HaveField("Status.Ready", false)))
	})

	It("gives an Agent its memory settings, and takes the store from it when that goes",
		Label("memory-store"), needsMemory, early, func(ctx SpecContext) {
			app.Edit("agent", "spec: {config: {memory: {tools: read, failureMode: strict, clientParams: {tokenBudget: 55}}}}").
				Unpark("store").Deploy(ctx, "store").Apply(ctx, "agent")
			agent := app.Get("agent")
			Eventually(ctx, agent.Env).
				Should(HaveShape(`{MEMORY_STORE_ENDPOINT: %s, MEMORY_MAX_READ_SCOPE: agent, MEMORY_TOOLS: read, MEMORY_FAILURE_MODE: strict,
			MEMORY_SHORT_TERM_TOKEN_BUDGET: "55"}`, must(app.Get("store").State(ctx)).Status.Endpoint))

			app.Delete(ctx, "store")
			Eventually(ctx, conditionsOf).WithArguments(agent).Should(ContainElement("MemoryDegraded=True"))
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
		Entry("a compactionTrigger above the tokenBudget", "store",
			"spec: {shortTerm: {tokenBudget: 64}, mediumTerm: {compactionTrigger: 65}}"),
		Entry("a compactionTarget at the compactionTrigger", "store", "spec: {mediumTerm: {compactionTrigger: 100, compactionTarget: 100}}"),
		Entry("a scope beyond the session with no store", "agent",
			"spec: {config: {memory: {type: local, memoryStore: null, maxReadScope: agent}}}"),
		Entry("remote memory with no store", "agent", "spec: {config: {memory: {memoryStore: null}}}"),
		Entry("local memory with a store", "agent", "spec: {config: {memory: {type: local}}}"),
		Entry("an AccessGrant for an unknown kind of subject", suite.Needs(capability.AccessGrant),
			"grant", "spec: {subjects: [{kind: Robot, name: any}]}"),
	)
})
