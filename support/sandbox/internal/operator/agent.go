package operator

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox/internal/operator/api"
)

func (o *operator) planAgent(ctx context.Context, resource api.Resource) (plan, error) {
	agent := resource.(*api.Agent)
	spec := agent.Spec

	var model api.ModelAPI
	if err := o.dependency(ctx, agent, "ModelAPI", spec.ModelAPI, &model); err != nil {
		return plan{}, err
	}
	if offered := offeredModels(model.Spec); !supports(offered, spec.Model) {
		return plan{}, hold(api.Failed, "model %q not supported by ModelAPI %q (supported: %v)", spec.Model, model.Name, offered)
	}
	var env environment
	env.set("AGENT_NAME", agent.Name)
	env.set("MODEL_API_URL", model.Status.Endpoint)
	env.set("MODEL_NAME", spec.Model)
	env.set("LOG_LEVEL", "INFO")

	servers := slices.Compact(slices.Sorted(slices.Values(spec.MCPServers)))
	env.set("MCP_SERVERS", strings.Join(servers, ","))
	for _, name := range servers {
		var server api.MCPServer
		if err := o.dependency(ctx, agent, "MCPServer", name, &server); err != nil {
			return plan{}, err
		}
		env.set("MCP_SERVER_"+name+"_URL", server.Status.Endpoint)
	}
	if err := o.setPeers(ctx, &env, agent); err != nil {
		return plan{}, err
	}
	env.setConfig(spec.Config)
	env.set("AGENT_IDENTITY", "kaos://agent/"+agent.Namespace+"/"+agent.Name)
	env.setTelemetry(agent, agent.Name, spec.Config.Telemetry)

	p := plan{hidden: !ptr.Deref(spec.AgentNetwork.Expose, true), linked: map[string]string{"modelapi": model.Name}}
	err := o.bindStore(ctx, agent, &env, &p)
	p.pod.Containers = []corev1.Container{overridden(server("agent", AgentImage+o.Tag, 8000, "/ready", "/health", env), spec.Container)}
	return p, err
}

// dependency reads a ModelAPI or MCPServer, and holds the agent until it can be used.
func (o *operator) dependency(ctx context.Context, agent *api.Agent, kind, name string, into api.Resource) error {
	if err := o.read(ctx, agent.Namespace, name, into); apierrors.IsNotFound(err) {
		return hold(api.Waiting, "%s %s not found", kind, name)
	} else if err != nil {
		return err
	}
	if _, status := into.Parts(); status.Endpoint != "" && (status.Ready || !ptr.Deref(agent.Spec.WaitForDependencies, true)) {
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
	for _, name := range slices.Compact(slices.Sorted(slices.Values(agent.Spec.AgentNetwork.Access))) {
		var peer api.Agent
		if err := o.read(ctx, agent.Namespace, name, &peer); client.IgnoreNotFound(err) != nil {
			return err
		}
		if peer.Status.Endpoint != "" {
			found = append(found, name)
			env.set("PEER_AGENT_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))+"_CARD_URL", peer.Status.Endpoint)
		}
	}
	env.set("PEER_AGENTS", strings.Join(found, ","))
	return nil
}

func (e *environment) setConfig(config api.AgentConfig) {
	e.set("AGENT_DESCRIPTION", config.Description)
	e.set("AGENT_INSTRUCTIONS", config.Instructions)
	e.set("AGENT_SYSTEM_PROMPT", config.SystemPrompt)
	e.set("AGENTIC_LOOP_MAX_STEPS", optional(config.ReasoningLoopMaxSteps))
	e.set("TOOL_CALL_MODE", config.ToolCallMode)
	if ptr.Deref(config.Autonomous.Enabled, true) {
		e.set("AUTONOMOUS_GOAL", config.Autonomous.Goal)
	}
	e.set("AUTONOMOUS_INTERVAL_SECONDS", optional(config.Autonomous.IntervalSeconds))
	e.set("AUTONOMOUS_MAX_ITER_RUNTIME_SECONDS", optional(config.Autonomous.MaxIterRuntimeSeconds))
	e.set("TASK_MAX_ITERATIONS", optional(config.TaskConfig.MaxIterations))
	e.set("TASK_MAX_RUNTIME_SECONDS", optional(config.TaskConfig.MaxRuntimeSeconds))
	e.set("TASK_MAX_TOOL_CALLS", optional(config.TaskConfig.MaxToolCalls))
	e.set("MEMORY_ENABLED", optional(config.Memory.Enabled))
	e.set("MEMORY_TYPE", config.Memory.Type)
	e.set("MEMORY_CONTEXT_LIMIT", optional(config.Memory.ContextLimit))
	e.set("MEMORY_MAX_SESSIONS", optional(config.Memory.MaxSessions))
	e.set("MEMORY_MAX_SESSION_EVENTS", optional(config.Memory.MaxSessionEvents))
}

// dependants lists the agents that name a changed resource.
func (o *operator) dependants(ctx context.Context, changed client.Object) (requests []ctrl.Request) {
	var agents api.AgentList
	_ = o.List(ctx, &agents, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy) // fails only at shutdown
	for _, agent := range agents.Items {
		if slices.Contains(slices.Concat([]string{agent.Spec.ModelAPI, agent.Spec.Config.Memory.MemoryStore}, agent.Spec.MCPServers, agent.Spec.AgentNetwork.Access), changed.GetName()) {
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
