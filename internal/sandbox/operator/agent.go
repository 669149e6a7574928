package operator

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

func (o *operator) planAgent(ctx context.Context, resource api.Resource) (plan, error) {
	agent := resource.(*api.Agent)
	spec := agent.Spec

	// The first of these that fails gives the status its message.
	model, err := o.modelAPIOf(ctx, agent)
	if err != nil {
		return plan{}, err
	}
	servers, err := o.mcpServerVariables(ctx, agent)
	if err != nil {
		return plan{}, err
	}
	peers, err := o.peerVariables(ctx, agent)
	if err != nil {
		return plan{}, err
	}
	memory, err := o.memoryOf(ctx, agent)
	if err != nil {
		return plan{}, err
	}

	env := slices.Concat(agentVariables(agent, model), memory.env, budgetVariables(spec.Config), servers, peers)
	env.setTelemetry(agent.Namespace, agent.Name, spec.Config.Telemetry)
	env.setLogLevel("LOG_LEVEL")
	container := server{
		name:      "agent",
		image:     AgentImage + o.Tag,
		port:      8000,
		readiness: probe{path: "/ready", delay: 3, period: 5, timeout: 3, failures: 2},
		liveness:  probe{path: "/health", delay: 5, period: 10, timeout: 3, failures: 3},
		env:       env,
	}.container()

	p := plan{
		pod:        corev1.PodSpec{Containers: []corev1.Container{container}},
		override:   patchOf(spec.Container),
		unexposed:  !ptr.Deref(spec.AgentNetwork.Expose, true),
		linked:     map[string]string{"modelapi": model.Name},
		conditions: memory.conditions,
	}
	p.override.Env = spec.Container.Env // only an Agent's variables are merged by name
	if store := memoryStoreName(agent); store != "" {
		p.linked["memorystore"] = store
	}
	p.addServiceAccount(agent)
	return p, nil
}

// modelAPIOf holds an agent whose ModelAPI does not offer its model.
func (o *operator) modelAPIOf(ctx context.Context, agent *api.Agent) (*api.ModelAPI, error) {
	model := &api.ModelAPI{}
	if err := o.dependency(ctx, agent, "ModelAPI", agent.Spec.ModelAPI, model); err != nil {
		return nil, err
	}
	offered := offeredModels(model.Spec)
	if !supports(offered, agent.Spec.Model) {
		return nil, hold(api.Failed, "model %q not supported by ModelAPI %q (supported: %v)", agent.Spec.Model, model.Name, offered)
	}
	return model, nil
}

func agentVariables(agent *api.Agent, model *api.ModelAPI) environment {
	config := agent.Spec.Config
	var env environment
	env.set("AGENT_NAME", agent.Name)
	env.set("AGENT_DESCRIPTION", config.Description)
	env.set("AGENT_INSTRUCTIONS", config.Instructions)
	env.set("AGENT_SYSTEM_PROMPT", config.SystemPrompt)
	env.set("MODEL_API_URL", model.Status.Endpoint)
	env.set("MODEL_NAME", agent.Spec.Model)
	env.set("AGENTIC_LOOP_MAX_STEPS", optional(config.ReasoningLoopMaxSteps))
	env.set("TOOL_CALL_MODE", config.ToolCallMode)
	return env
}

// addServiceAccount runs an agent as a ServiceAccount of its own, whose token is good only at the gateway.
func (p *plan) addServiceAccount(agent *api.Agent) {
	const (
		volume = "agent-auth-token"
		folder = "/var/run/secrets/kaos-agent"
	)
	account := &corev1.ServiceAccount{
		ObjectMeta: metav1.ObjectMeta{
			Name:      "kaos-agent-" + agent.Name,
			Namespace: agent.Namespace,
			Labels:    map[string]string{"app.kubernetes.io/managed-by": "kaos-operator", "kaos.tools/agent": agent.Name},
		},
		AutomountServiceAccountToken: new(false),
	}
	p.createOnce = append(p.createOnce, account)

	token := &corev1.ServiceAccountTokenProjection{Audience: "kaos-gateway", ExpirationSeconds: new(int64(3600)), Path: "token"}
	projected := &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{{ServiceAccountToken: token}}}
	p.pod.ServiceAccountName = account.Name
	p.pod.AutomountServiceAccountToken = new(false)
	p.pod.Volumes = []corev1.Volume{{Name: volume, VolumeSource: corev1.VolumeSource{Projected: projected}}}

	main := &p.pod.Containers[0]
	main.VolumeMounts = []corev1.VolumeMount{{Name: volume, MountPath: folder, ReadOnly: true}}
	main.Env = append(main.Env,
		corev1.EnvVar{Name: "AGENT_AUTH_IDENTITY", Value: identity("agent", agent)},
		corev1.EnvVar{Name: "AGENT_AUTH_TOKEN_FILE", Value: folder + "/token"},
	)
}

func (o *operator) mcpServerVariables(ctx context.Context, agent *api.Agent) (environment, error) {
	names := sortedSet(agent.Spec.MCPServers)
	var env environment
	env.set("MCP_SERVERS", strings.Join(names, ","))
	for _, name := range names {
		var server api.MCPServer
		if err := o.dependency(ctx, agent, "MCPServer", name, &server); err != nil {
			return nil, err
		}
		env.set("MCP_SERVER_"+name+"_URL", server.Status.Endpoint)
	}
	return env, nil
}

// dependency reads a ModelAPI or MCPServer, and holds the agent until it can be used.
func (o *operator) dependency(ctx context.Context, agent *api.Agent, kind, name string, into api.Resource) error {
	err := o.read(ctx, agent.Namespace, name, into)
	if apierrors.IsNotFound(err) {
		return hold(api.Waiting, "%s %s not found", kind, name)
	}
	if err != nil {
		return err
	}
	_, status := into.Parts()
	if status.Ready || !waitsForDependencies(agent) {
		return nil
	}
	if kind == "ModelAPI" {
		return hold(api.Waiting, "ModelAPI is not ready")
	}
	return hold(api.Waiting, "%s %s is not ready", kind, name)
}

func waitsForDependencies(agent *api.Agent) bool {
	return ptr.Deref(agent.Spec.WaitForDependencies, true)
}

// peerVariables leaves out a peer that has no endpoint yet.
func (o *operator) peerVariables(ctx context.Context, agent *api.Agent) (environment, error) {
	var found []string
	var cards environment
	for _, name := range sortedSet(agent.Spec.AgentNetwork.Access) {
		var peer api.Agent
		if err := o.read(ctx, agent.Namespace, name, &peer); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		if peer.Status.Endpoint == "" {
			continue
		}
		found = append(found, name)
		upper := strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		cards.set("PEER_AGENT_"+upper+"_CARD_URL", peer.Status.Endpoint)
	}
	var env environment
	env.set("PEER_AGENTS", strings.Join(found, ","))
	return append(env, cards...), nil
}

func budgetVariables(config api.AgentConfig) environment {
	var env environment
	env.set("AUTONOMOUS_GOAL", config.Autonomous.Goal)
	env.set("AUTONOMOUS_INTERVAL_SECONDS", optional(config.Autonomous.IntervalSeconds))
	env.set("AUTONOMOUS_MAX_ITER_RUNTIME_SECONDS", optional(config.Autonomous.MaxIterRuntimeSeconds))
	env.set("TASK_MAX_ITERATIONS", optional(config.TaskConfig.MaxIterations))
	env.set("TASK_MAX_RUNTIME_SECONDS", optional(config.TaskConfig.MaxRuntimeSeconds))
	env.set("TASK_MAX_TOOL_CALLS", optional(config.TaskConfig.MaxToolCalls))
	return env
}

// agentsNaming lists the agents that name a changed resource.
func (o *operator) agentsNaming(ctx context.Context, changed client.Object) []reconcile.Request {
	var agents api.AgentList
	_ = o.List(ctx, &agents, client.InNamespace(changed.GetNamespace()), client.UnsafeDisableDeepCopy) // fails only at shutdown
	var requests []reconcile.Request
	for _, agent := range agents.Items {
		named := []string{agent.Spec.ModelAPI, memoryStoreName(&agent)}
		named = append(named, agent.Spec.MCPServers...)
		named = append(named, agent.Spec.AgentNetwork.Access...)
		if slices.Contains(named, changed.GetName()) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&agent)})
		}
	}
	return requests
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
