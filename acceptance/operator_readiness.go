package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = DescribeTable("The status follows the pods through a stuck rollout, their loss and their return,",
	ofOperator, Label("core", "operator"), early,
	func(ctx SpecContext, name string) {
		app := suite.Load("operator/gated.yaml").Hollow(name).Apply(ctx, "gate", name)
		ref := app.Get(name)
		suite.WhileStarting(ctx, ref, ref.State).Should(BeReady())
		Eventually(ctx, ref.Object).Should(haveCounts(`replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1`))
		Expect(ref.Container(ctx)).To(haveVariable(`{name: GATE, valueFrom: <any>}`), "the variable by which this spec stops a pod")

		By("rolling out a pod that cannot start, while the old one serves")
		app.Delete(ctx, "gate")
		app.Env(name, "EDITION", "second").Apply(ctx, name)
		Eventually(ctx, ref.Object).Should(haveCounts(`replicas: 2, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1`))
		Expect(ref.State(ctx)).To(BeReady())

		By("taking the old one away")
		Expect(ref.KillPods(ctx)).To(Succeed())
		Eventually(ctx, ref.State).Should(beHeld("Pending"))
		Expect(ref.Object(ctx)).To(haveCounts(`readyReplicas: <absent>, availableReplicas: <absent>`))

		By("letting pods start again")
		app.Apply(ctx, "gate")
		suite.WhileStarting(ctx, ref, ref.State).Should(BeReady())
	},
	Entry("for a ModelAPI", "model"), Entry("for an MCPServer", Label("smoke"), "tools"), Entry("for an Agent", "agent"),
)

// An Agent that is Waiting has no child and no retry, and nobody edits anything. So only the operator's watch can start it.
var _ = DescribeTable("Each Agent that is Waiting starts, and then outlasts the pod of, its late",
	ofOperator, Label("core", "operator"), early,
	func(ctx SpecContext, late string, prompt []string, first, second string) {
		app := suite.Load("operator/gated.yaml").Park("first", "second").Hollow(late).Hollow("prompt-tools")
		app.Edit("first", inSpec(first)).Edit("second", inSpec(second)).Apply(ctx, append(prompt, late, "first", "second")...)
		dependency, agents := app.Get(late), []cluster.Ref{app.Get("first"), app.Get("second")}
		for _, name := range prompt {
			ref := app.Get(name)
			suite.WhileStarting(ctx, ref, ref.State).Should(BeReady())
		}
		for _, agent := range agents {
			Eventually(ctx, agent.State).WithTimeout(suite.Limits().Ready).Should(beHeld("Waiting", dependency.Kind))
		}
		Consistently(ctx, agents[0].Children).Should(BeEmpty())

		app.Apply(ctx, "gate")
		suite.WhileStarting(ctx, dependency, dependency.State).Should(BeReady())
		for _, agent := range agents {
			Eventually(ctx, agent.State).Should(beHeld("Pending"))
		}

		By("taking its pod away again")
		started := must(agents[0].Deployment(ctx))
		app.Delete(ctx, "gate")
		Expect(dependency.KillPods(ctx)).To(Succeed())
		Eventually(ctx, agents[0].State).Should(beHeld("Waiting", dependency.Kind))
		Expect(agents[0].Deployment(ctx)).To(BeSameGenerationAs(started))
	},
	Entry("ModelAPI", "model", []string{}, "modelAPI: model", "modelAPI: model"),
	Entry("MCPServer", "tools", []string{"prompt-tools"}, "mcpServers: [prompt-tools, tools]", "mcpServers: [tools, prompt-tools]"),
)

var _ = Describe("An Agent that has lost its MemoryStore", ofOperator, unconfirmed, Label("core", "operator"), needsStores, func() {
	var app *suite.App
	var agent cluster.Ref

	BeforeEach(func(ctx SpecContext) {
		app = suite.Load("operator/gated.yaml").Park("agent").Hollow("store")
		agent = app.Edit("agent", "spec: {config: {memory: {type: remote, memoryStore: store}}}").Apply(ctx, "agent").Get("agent")
	})
	expectDegraded := func(ctx SpecContext, status string) {
		GinkgoHelper()
		Eventually(ctx, conditionsOf).WithArguments(agent).Should(ContainElement("MemoryDegraded=" + status))
	}

	It("is degraded only while the store is missing, or has no pod", early, func(ctx SpecContext) {
		store := app.Get("store")
		expectRecovery := func() {
			GinkgoHelper()
			suite.WhileStarting(ctx, store, store.State).Should(BeReady())
			expectDegraded(ctx, "False")
			Eventually(ctx, agent.Env).Should(HaveKeyWithValue("MEMORY_STORE_ENDPOINT", leadTo(ctx, store)))
		}
		expectDegraded(ctx, "True")
		app.Apply(ctx, "gate", "store")
		expectRecovery()

		By("taking the store's pod away")
		app.Delete(ctx, "gate")
		Expect(store.KillPods(ctx)).To(Succeed())
		Eventually(ctx, store.State).Should(beHeld("Pending"))
		expectDegraded(ctx, "True")

		app.Apply(ctx, "gate")
		expectRecovery()
	})

	DescribeTable("is no longer degraded after an edit to",
		func(ctx SpecContext, memory string) {
			expectDegraded(ctx, "True")
			edit(ctx, app, "agent", "config: {memory: %s}", memory)
			Eventually(ctx, conditionsOf).WithArguments(agent).ShouldNot(ContainElement("MemoryDegraded=True"))
		},
		Entry("its own memory", "{type: local, memoryStore: null}"), Entry("no memory settings", "null"),
	)
})

// haveCounts matches a resource whose status has these counts of its Deployment's.
func haveCounts(counts string) OmegaMatcher {
	return HaveShape("{status: {deployment: {" + counts + "}}}")
}
