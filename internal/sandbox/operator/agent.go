package operator

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

func (o *operator) planAgent(ctx context.Context, resource api.Resource) (plan, error) {
	agent := resource.(*api.Agent)
	spec, config := agent.Spec, agent.Spec.Config

	var model api.ModelAPI
	if err := o.dependency(ctx, agent, "ModelAPI", spec.ModelAPI, &model); err != nil {
		return plan{}, err
	}
	if offered := offeredModels(model.Spec); !supports(offered, spec.Model) {
		return plan{}, hold(api.Failed, "model %q not supported by ModelAPI %q (supported: %v)", spec.Model, model.Name, offered)
	}
	var env environment
	env.set("AGENT_NAME", agent.Name)
	env.set("AGENT_DESCRIPTION", config.Description)
	env.set("AGENT_INSTRUCTIONS", config.Instructions)
	env.set("AGENT_SYSTEM_PROMPT", config.SystemPrompt)
	env.set("MODEL_API_URL", model.Status.Endpoint)
	env.set("MODEL_NAME", spec.Model)
	env.set("AGENTIC_LOOP_MAX_STEPS", optional(config.ReasoningLoopMaxSteps))
	env.set("TOOL_CALL_MODE", config.ToolCallMode)

	p := plan{override: patchOf(spec.Container), hidden: !ptr.Deref(spec.AgentNetwork.Expose, true), linked: map[string]string{"modelapi": model.Name}}
	p.override.Env = spec.Container.Env
	memoryErr := o.setMemory(ctx, agent, &env, &p)
	env.setBudgets(config)
	if err := cmp.Or(o.setServers(ctx, &env, agent), o.setPeers(ctx, &env, agent), memoryErr); err != nil {
		return plan{}, err
	}
	env.setTelemetry(agent.Namespace, agent.Name, config.Telemetry)
	env.setLogLevel("LOG_LEVEL")
	p.pod.Containers = []corev1.Container{server("agent", AgentImage+o.Tag, 8000, check{"/ready", 3, 5, 3, 2}, check{"/health", 5, 10, 3, 3}, env)}
	p.giveToken(agent)
	return p, nil
}

// giveToken runs an agent as a ServiceAccount of its own, whose token is good only at the gateway.
func (p *plan) giveToken(agent *api.Agent) {
	const volume, folder = "agent-auth-token", "/var/run/secrets/kaos-agent"
	account := &corev1.ServiceAccount{AutomountServiceAccountToken: new(false), ObjectMeta: metav1.ObjectMeta{
		Name: "kaos-agent-" + agent.Name, Namespace: agent.Namespace,
		Labels: map[string]string{"app.kubernetes.io/managed-by": "kaos-operator", "kaos.tools/agent": agent.Name},
	}}
	token := &corev1.ServiceAccountTokenProjection{Audience: "kaos-gateway", ExpirationSeconds: new(int64(3600)), Path: "token"}
	p.more, p.pod.ServiceAccountName, p.pod.AutomountServiceAccountToken = []client.Object{account}, account.Name, new(false)
	p.pod.Volumes = []corev1.Volume{{Name: volume, VolumeSource: corev1.VolumeSource{
		Projected: &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{ServiceAccountToken: token}}},
	}}}
	main := &p.pod.Containers[0]
	main.VolumeMounts = []corev1.VolumeMount{{Name: volume, MountPath: folder, ReadOnly: true}}
	main.Env = append(main.Env, corev1.EnvVar{Name: "AGENT_AUTH_IDENTITY", Value: identity("agent", agent)}, corev1.EnvVar{Name: "AGENT_AUTH_TOKEN_FILE", Value: folder + "/token"})
}

func (o *operator) setServers(ctx context.Context, env *environment, agent *api.Agent) error {
	servers := slices.Compact(slices.Sorted(slices.Values(agent.Spec.MCPServers)))
	env.set("MCP_SERVERS", strings.Join(servers, ","))
	for _, name := range servers {
		var server api.MCPServer
		if err := o.dependency(ctx, agent, "MCPServer", name, &server); err != nil {
			return err
		}
		env.set("MCP_SERVER_"+name+"_URL", server.Status.Endpoint)
	}
	return nil
}

// dependency reads a ModelAPI or MCPServer, and holds the agent until it can be used.
func (o *operator) dependency(ctx context.Context, agent *api.Agent, kind, name string, into api.Resource) error {
	if err := o.read(ctx, agent.Namespace, name, into); apierrors.IsNotFound(err) {
		return hold(api.Waiting, "%s %s not found", kind, name)
	} else if err != nil {
		return err
	}
	if _, status := into.Parts(); status.Ready || !ptr.Deref(agent.Spec.WaitForDependencies, true) {
		return nil
	}
	if kind == "ModelAPI" {
		return hold(api.Waiting, "ModelAPI is not ready")
	}
	return hold(api.Waiting, "%s %s is not ready", kind, name)
}

// setPeers leaves out a peer that has no endpoint yet.
func (o *operator) setPeers(ctx context.Context, env *environment, agent *api.Agent) error {
	var found []string
	var cards environment
	for _, name := range slices.Compact(slices.Sorted(slices.Values(agent.Spec.AgentNetwork.Access))) {
		var peer api.Agent
		if err := o.read(ctx, agent.Namespace, name, &peer); client.IgnoreNotFound(err) != nil {
			return err
		}
		if peer.Status.Endpoint != "" {
			found = append(found, name)
			cards.set("PEER_AGENT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"_CARD_URL", peer.Status.Endpoint)
		}
	}
	env.set("PEER_AGENTS", strings.Join(found, ","))
	*env = append(*env, cards...)
	return nil
}

func (e *environment) setBudgets(config api.AgentConfig) {
	e.set("AUTONOMOUS_GOAL", config.Autonomous.Goal)
	e.set("AUTONOMOUS_INTERVAL_SECONDS", optional(config.Autonomous.IntervalSeconds))
	e.set("AUTONOMOUS_MAX_ITER_RUNTIME_SECONDS", optional(config.Autonomous.MaxIterRuntimeSeconds))
	e.set("TASK_MAX_ITERATIONS", optional(config.TaskConfig.MaxIterations))
	e.set("TASK_MAX_RUNTIME_SECONDS", optional(config.TaskConfig.MaxRuntimeSeconds))
	e.set("TASK_MAX_TOOL_CALLS", optional(config.TaskConfig.MaxToolCalls))
}

// dependants lists the agents that name a changed resource.
func (o *operator) dependants(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	var agents api.AgentList
	_ = o.List(ctx, &agents, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy) // fails only at shutdown
	for _, agent := range agents.Items {
		if slices.Contains(slices.Concat([]string{agent.Spec.ModelAPI, ptr.Deref(agent.Spec.Config.Memory, api.Memory{}).MemoryStore}, agent.Spec.MCPServers, agent.Spec.AgentNetwork.Access), changed.GetName()) {
			requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&agent)})
		}
	}
	return requests
}

// stores lists the MemoryStores beside a changed ModelAPI.
func (o *operator) stores(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	var stores api.MemoryStoreList
	_ = o.List(ctx, &stores, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy) // fails only at shutdown
	for _, store := range stores.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&store)})
	}
	return requests
}
