package operator

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

func TestAHeldResourceSaysWhyAndHasNoChildren(t *testing.T) {
	const noWait = ", waitForDependencies: false"
	store := func(summarization, embedding string) string {
		return "storage: {type: local}, models: {summarization: {modelAPI: " + summarization + "}, embedding: {modelAPI: " + embedding + "}}"
	}
	tests := []struct{ kind, spec, phase, message string }{
		{"Agent", "modelAPI: missing", api.Waiting, "ModelAPI missing not found"},
		{"Agent", "modelAPI: missing" + noWait, api.Waiting, "ModelAPI missing not found"},
		{"Agent", "modelAPI: late, model: gpt", api.Waiting, "ModelAPI is not ready"},
		{"Agent", "modelAPI: llm, model: other", api.Failed, `model "other" not supported by ModelAPI "llm" (supported: [gpt])`},
		{"Agent", plainAgent + ", mcpServers: [calc, missing]" + noWait, api.Waiting, "MCPServer missing not found"},
		{"Agent", plainAgent + ", mcpServers: [late]", api.Waiting, "MCPServer late is not ready"},
		{"Agent", plainAgent + ", config: {memory: {memoryStore: missing}}", api.Waiting, "MemoryStore missing not found"},
		{"Agent", plainAgent + ", config: {memory: {memoryStore: late}}", api.Waiting, "MemoryStore late is not ready"},
		{"Agent", plainAgent + ", mcpServers: [late], config: {memory: {memoryStore: late}}", api.Waiting, "MCPServer late is not ready"},

		{"MCPServer", "runtime: odd", api.Failed, "Failed to construct Deployment: unknown runtime: odd (not found in registry)"},
		{"MCPServer", "runtime: custom", api.Failed, "Failed to construct Deployment: custom runtime requires container.image to be set"},

		{"ModelAPI", "mode: Proxy, hostedConfig: {model: smol}", api.Failed, "mode Proxy needs proxyConfig"},
		{"ModelAPI", "mode: Hosted", api.Failed, "mode Hosted needs hostedConfig"},
		{
			"ModelAPI", "mode: Proxy, proxyConfig: {models: [a, b], configYaml: {fromString: 'model_list: [{model_name: c}]'}}",
			api.Failed, `model_name "c" in configYaml not found in models list [a b]`,
		},
		{
			"ModelAPI", "mode: Proxy, proxyConfig: {models: [a], configYaml: {fromString: '['}}",
			api.Failed, "failed to parse configYaml: error converting YAML to JSON: yaml: line 1: did not find expected node content",
		},

		{"MemoryStore", store("missing", "late"), api.Pending, `summarization ModelAPI "missing" not found`},
		{"MemoryStore", store("late", "llm"), api.Pending, `summarization ModelAPI "late" is not ready`},
		{"MemoryStore", store("llm", "missing"), api.Pending, `embedding ModelAPI "missing" not found`},
		{"MemoryStore", store("llm", "late"), api.Pending, `embedding ModelAPI "late" is not ready`},
		{
			"MemoryStore", storeModels + ", storage: {type: local, local: {persistentVolume: {size: 1GG}}}",
			api.Failed, "persistentVolume.size: unable to parse quantity's suffix",
		},
	}
	for _, test := range tests {
		t.Run(test.message, func(t *testing.T) {
			c := deploy(t, test.kind, test.spec)
			c.Expect(c.status()).To(Equal(api.Status{Phase: test.phase, Message: test.message}))
			c.Expect(c.children()).To(BeEmpty())
		})
	}
}

func TestTheStatusFollowsTheDeployment(t *testing.T) {
	c := deploy(t, "Agent", plainAgent)
	want := api.Status{
		Phase:           api.Pending,
		Message:         "Deployment ready replicas: 0/1",
		Endpoint:        "http://agent-demo.ns.svc.cluster.local:8000",
		LinkedResources: map[string]string{"modelapi": "llm"},
		Deployment:      &api.DeploymentStatus{},
	}
	c.Expect(c.status()).To(Equal(want))

	c.setReadyReplicas(1)
	want.Phase = api.Ready
	want.Ready = true
	want.Message = "Deployment ready replicas: 1/1"
	want.Deployment = &api.DeploymentStatus{Replicas: 1, ReadyReplicas: 1, AvailableReplicas: 1, UpdatedReplicas: 1}
	c.Expect(c.status()).To(Equal(want))

	c.setReadyReplicas(0)
	c.Expect(c.status()).To(And(HaveField("Phase", api.Pending), HaveField("Ready", false)))
}

func TestARunningAgentThatLosesItsModelAPIWaitsAndKeepsItsPod(t *testing.T) {
	c := deploy(t, "Agent", plainAgent)
	c.setReadyReplicas(1)
	before := c.deployment()
	c.Expect(c.fake.Delete(c.ctx, &api.ModelAPI{ObjectMeta: named("llm")})).To(Succeed())
	c.reconcile()
	c.Expect(c.status()).To(And(HaveField("Phase", api.Waiting), HaveField("Ready", false), HaveField("Message", "ModelAPI llm not found")))
	c.Expect(c.deployment()).To(Equal(before))
}

func TestACrashedContainerFailsAResourceThatIsNotReady(t *testing.T) {
	tests := map[string]struct {
		owner          string
		deleted        bool
		readyReplicas  int32
		phase, message string
	}{
		"its own pod":            {owner: "demo", phase: api.Failed, message: "Container mcp-server exited with status 3: SyntaxError"},
		"another's pod":          {owner: "other", phase: api.Pending, message: "Deployment ready replicas: 0/1"},
		"a pod that is leaving":  {owner: "demo", deleted: true, phase: api.Pending, message: "Deployment ready replicas: 0/1"},
		"a pod that is up again": {owner: "demo", readyReplicas: 1, phase: api.Ready, message: "Deployment ready replicas: 1/1"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := deploy(t, "MCPServer", plainServer)
			pod := &corev1.Pod{ObjectMeta: named("pod")}
			pod.Labels = map[string]string{"app": "mcpserver", "mcpserver": test.owner}
			pod.Finalizers = []string{"test/keep"}
			crash := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 3, Message: "SyntaxError"}}
			pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "mcp-server", LastTerminationState: crash}}
			c.Expect(c.fake.Create(c.ctx, pod)).To(Succeed())
			if test.deleted {
				c.Expect(c.fake.Delete(c.ctx, pod)).To(Succeed())
			}
			c.setReadyReplicas(test.readyReplicas)
			c.Expect(c.status()).To(And(HaveField("Phase", test.phase), HaveField("Message", test.message)))
		})
	}
}

func TestAFinalizerLastsUntilTheResourceIsDeleted(t *testing.T) {
	tests := []struct {
		kind, spec string
		want       []string
	}{
		{"Agent", plainAgent, []string{"kaos.tools/agent-finalizer"}},
		{"MCPServer", plainServer, []string{"kaos.tools/mcpserver-finalizer"}},
		{"ModelAPI", plainProxy, []string{"kaos.tools/modelapi-finalizer"}},
		{"MemoryStore", localStore, nil},
	}
	for _, test := range tests {
		t.Run(test.kind, func(t *testing.T) {
			c := deploy(t, test.kind, test.spec)
			c.Expect(c.resource().GetFinalizers()).To(Equal(test.want))
			c.Expect(c.fake.Delete(c.ctx, c.resource())).To(Succeed())
			c.Expect(c.reconciler().Reconcile(c.ctx, request("demo"))).To(BeZero())
			c.Expect(c.fake.Get(c.ctx, request("demo").NamespacedName, c.kind.empty())).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		})
	}
}

func TestASettledResourceIsNotWrittenAgain(t *testing.T) {
	for kind, spec := range map[string]string{"Agent": plainAgent + ", config: {memory: {}}", "ModelAPI": plainProxy, "MemoryStore": externalStore} {
		c := deploy(t, kind, spec)
		versions := func() []string {
			return []string{c.resource().GetResourceVersion(), c.deployment().ResourceVersion, c.route().ResourceVersion}
		}
		before := versions()
		c.reconcile()
		c.Expect(versions()).To(Equal(before), kind)
	}
}

func TestWhenTheAPIServerRefusesAChild(t *testing.T) {
	invalid := apierrors.NewInvalid(schema.GroupKind{Kind: "Deployment"}, "memorystore-demo", nil)
	broken := errors.New("broken")
	tests := map[string]struct {
		refusal, retriedFor error
		status              api.Status
	}{
		"an invalid child fails the resource": {refusal: invalid, status: api.Status{Phase: api.Failed, Message: invalid.Error()}},
		"a stale cache is left to its event":  {refusal: apierrors.NewAlreadyExists(schema.GroupResource{}, "memorystore-demo")},
		"anything else is tried again":        {refusal: broken, retriedFor: broken},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			c.create("MemoryStore", localStore)
			c.operator.Client = interceptor.NewClient(c.fake, interceptor.Funcs{
				Create: func(context.Context, client.WithWatch, client.Object, ...client.CreateOption) error {
					return test.refusal
				},
			})
			_, err := c.reconciler().Reconcile(c.ctx, request("demo"))
			c.Expect(errors.Is(err, test.retriedFor)).To(BeTrue(), "got %v", err)
			c.Expect(c.status()).To(Equal(test.status))
		})
	}
}

// renamingHooks change one thing that the operator reads, and one that it writes.
type renamingHooks struct{}

func (renamingHooks) Read(resource api.Resource) {
	if server, is := resource.(*api.MCPServer); is {
		server.Spec.Params = "read"
	}
}

func (renamingHooks) Write(desired, live client.Object) {
	if service, is := desired.(*corev1.Service); is && live == nil {
		service.Spec.Ports[0].Name = "written"
	}
}

func TestHooksChangeWhatIsReadAndWritten(t *testing.T) {
	c := newCluster(t)
	c.operator.Hooks = renamingHooks{}
	c.create("MCPServer", plainServer)
	c.reconcile()
	c.Expect(c.env()).To(HaveExactElements("MCP_TOOLS_STRING=read", "LOG_LEVEL=INFO"))
	c.Expect(get(c, "mcpserver-demo", &corev1.Service{}).Spec.Ports[0].Name).To(Equal("written"))
}
