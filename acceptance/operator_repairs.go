package acceptance

import (
	"context"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("With nobody editing a resource, the operator", ofOperator, oneSetup, Label("core", "operator"), early,
	needsNamespaces, func() {
		var app *suite.App

		BeforeAll(func(ctx SpecContext) { app = suite.Load("separate.yaml").Park().Apply(ctx) })
		atRest := func(ctx SpecContext, name string) cluster.Ref {
			GinkgoHelper()
			awaitRest(ctx, app.Get(name))
			return app.Get(name)
		}

		It("stops writing it and its children", func(ctx SpecContext) {
			refs := []cluster.Ref{atRest(ctx, "model"), atRest(ctx, "tools"), atRest(ctx, "agent")}
			seen := map[string]string{}
			written := func(ctx context.Context) []string {
				names := []string{}
				for _, ref := range refs {
					for _, object := range []client.Object{must(ref.Object(ctx)), must(ref.Deployment(ctx)), must(ref.HTTPRoute(ctx))} {
						if id := string(object.GetUID()); seen[id] != object.GetResourceVersion() {
							seen[id] = object.GetResourceVersion()
							names = append(names, object.GetName())
						}
					}
				}
				return names
			}
			Eventually(ctx, written).WithPolling(suite.Limits().Quiet).Should(BeEmpty(), "what was written since the last look")
		})

		It("shows the Deployment's conditions in its status", func(ctx SpecContext) {
			agent := atRest(ctx, "agent")
			var conditions []map[string]any
			for _, condition := range must(agent.Deployment(ctx)).Status.Conditions {
				conditions = append(conditions, map[string]any{"type": condition.Type, "status": condition.Status, "reason": condition.Reason})
			}
			Eventually(ctx, agent.Object).Should(HaveShape(`{status: {deployment: {conditions: %s}}}`, conditions))
		})

		DescribeTable("makes a route again that somebody deleted,", Label("routes"), func(ctx SpecContext, name string) {
			ref := atRest(ctx, name)
			route := must(ref.HTTPRoute(ctx))
			Expect(ref.DeleteBeside(ctx, route)).To(Succeed())
			Eventually(ctx, ref.HTTPRoute).Should(And(HaveField("UID", Not(Equal(route.UID))), HaveField("Spec", route.Spec)))
		}, forEachKind())

		It("puts back a route that somebody led elsewhere", Label("routes"), func(ctx SpecContext) {
			agent := atRest(ctx, "agent")
			route := must(agent.HTTPRoute(ctx))
			Expect(agent.PatchBeside(ctx, route.DeepCopy(), "spec: {rules: [{matches: [{path: {value: "+agent.Path()+"/elsewhere}}]}]}")).
				To(Succeed())
			Eventually(ctx, agent.HTTPRoute).Should(HaveField("Spec", route.Spec))
		})

		// The same update moves every route when the chart names another Gateway.
		It("puts back a route that somebody attached to another Gateway", Label("routes"), func(ctx SpecContext) {
			agent := atRest(ctx, "agent")
			route := must(agent.HTTPRoute(ctx))
			Expect(agent.PatchBeside(ctx, route.DeepCopy(), "spec: {parentRefs: [{name: another}]}")).To(Succeed())
			Eventually(ctx, agent.HTTPRoute).Should(HaveShape(`{spec: {parentRefs: %s}}`, route.Spec.ParentRefs))
		})

		It("puts back LiteLLM's configuration that somebody edited or deleted", Label("model-api"), func(ctx SpecContext) {
			model := atRest(ctx, "model")
			config := must(configMapOf(ctx, model))
			Expect(model.PatchBeside(ctx, config.DeepCopy(), `data: {config.yaml: "model_list: []"}`)).To(Succeed())
			Eventually(ctx, configMapOf).WithArguments(model).Should(HaveField("Data", config.Data))

			Expect(model.DeleteBeside(ctx, config)).To(Succeed())
			Eventually(ctx, configMapOf).WithArguments(model).
				Should(And(HaveField("UID", Not(Equal(config.UID))), HaveField("Data", config.Data)))
		})

		DescribeTable("makes a Deployment again that somebody deleted,", func(ctx SpecContext, name string) {
			ref := atRest(ctx, name)
			deployment := must(ref.Deployment(ctx))
			Expect(ref.DeleteBeside(ctx, deployment)).To(Succeed())
			Eventually(ctx, ref.Deployment).Should(HaveField("UID", Not(Equal(deployment.UID))))
		}, forEachKind())

		// KAOS's resources have no field for replicas, so an autoscaler or kubectl scale has to set them there.
		DescribeTable("leaves a Deployment as somebody scaled and restarted it, and a later edit keeps its scale,",
			func(ctx SpecContext, name string) {
				const restarted = `template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: today}}}`
				ref := atRest(ctx, name)
				Expect(ref.PatchBeside(ctx, must(ref.Deployment(ctx)), "spec: {replicas: 0, "+restarted+"}")).To(Succeed())
				Eventually(ctx, ref.Object).Should(HaveShape(`{status: {deployment: {replicas: <absent>}}}`))
				Expect(ref.State(ctx)).To(HaveField("Status.Ready", false))
				Expect(ref.Deployment(ctx)).To(HaveShape("{spec: {replicas: 0, " + restarted + "}}"))

				edit(ctx, app, name, "container: {env: [{name: ARRIVED, value: here}]}")
				Eventually(ctx, ref.Env).Should(HaveKey("ARRIVED"))
				Expect(ref.Deployment(ctx)).To(HaveShape(`{spec: {replicas: 0}}`))
			}, forEachKind())
	})

var _ = DescribeTable("Deleting a resource leaves nothing of it, in any kind,", ofOperator, Label("core", "operator"),
	func(ctx SpecContext, file, name string, more ...string) {
		app := suite.Load(file).Park().Deploy(ctx, name)
		ref := withChildren(ctx, app.Get(name))
		Eventually(ctx, ref.PodStates).Should(HaveLen(1))
		belongings := must(ref.Belongings(ctx))
		Expect(belongings.Kinds()).To(ContainElements(append(more, ref.Kind, "Deployment", "Pod", "Service", "HTTPRoute")))

		app.Delete(ctx, name)
		Eventually(ctx, ref.Exists).Should(BeFalse(), "whether %s exists", ref)
		Eventually(ctx, belongings.Remaining).WithTimeout(suite.Limits().Ready).Should(BeEmpty(), "what outlives %s", ref)
	},
	Entry("for a ModelAPI", "separate.yaml", "model", "ConfigMap"),
	Entry("for an MCPServer", "separate.yaml", "tools"),
	Entry("for an Agent", "separate.yaml", "agent"),
	Entry("for a MemoryStore", unconfirmed, needsStores, "memory/parts.yaml", "store", "PersistentVolumeClaim"),
)

var _ = DescribeTable("Deleting a resource that never started ends, for", ofOperator, Label("core", "operator"),
	func(ctx SpecContext, name, fields, cause string) {
		app := suite.Load("trio.yaml").Park()
		ref := edit(ctx, app, name, fields)
		Eventually(ctx, ref.State).Should(HaveField("Status.Message", ContainSubstring(cause)))

		app.Delete(ctx, name)
		Eventually(ctx, ref.Exists).Should(BeFalse(), "whether %s exists", ref)
	},
	Entry("an Agent whose ModelAPI is missing", "agent", "modelAPI: missing", "missing"),
	Entry("an MCPServer of an unknown runtime", "tools", "runtime: cobol", "cobol"),
	Entry("a ModelAPI with a stray model", "model", `proxyConfig: {configYaml: {fromString: "model_list: [{model_name: stray}]"}}`, "stray"),
)
