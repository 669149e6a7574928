// Package capability names the optional things that a spec may need from its target.
package capability

import (
	"fmt"

	"github.com/Masterminds/semver/v3"

	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// A Name is one capability, as E2E_REQUIRE spells it.
type Name string

// From the CRDs.
const (
	AutonomousConfig  Name = "autonomous-config"
	AutonomousEnabled Name = "autonomous-enabled-field"
	TaskConfig        Name = "task-config"
)

// From the CRDs of later releases.
const (
	MemoryStore  Name = "memory-store"
	AccessGrant  Name = "access-grant"
	PromptFields Name = "prompt-fields"
)

// From the versions, where nothing else tells.
const (
	Identity     Name = "identity"
	RemoteMemory Name = "remote-memory"
	ToolsRoute   Name = "tools-route"
	SystemPrompt Name = "system-prompt"
	ListTasks    Name = "list-tasks"
	MCPRuntimes  Name = "mcp-runtimes"
	// CustomAgentTools is that a custom agent can be given MCP servers and peers.
	CustomAgentTools Name = "custom-agent-tools"
)

// AgentToken is that the operator gives each Agent a ServiceAccount's token. It comes from an Agent's Deployment.
const AgentToken Name = "agent-token"

// From the agent card.
const (
	A2A       Name = "a2a"
	Streaming Name = "streaming"
)

// From the GatewayClass, the run's permissions and the sandbox's limits.
const (
	RouteTimeouts Name = "route-timeouts"
	Namespaces    Name = "namespaces"
	RealModel     Name = "real-model"
	// LaterKinds is the permission for the kinds that not every release has.
	LaterKinds Name = "later-kinds"
	// KubernetesMCP is that the target can run KAOS's kubernetes runtime.
	KubernetesMCP Name = "kubernetes-mcp"
	// Programs is that the suite can run a shell, kubectl and the kaos CLI.
	Programs Name = "programs"
	// CallerToken is that a spec can choose its Authorization header, since the gateway needs none.
	CallerToken Name = "caller-token"
)

// From how the operator was installed.
const (
	// Chart is that the run knows the chart that the operator is from.
	Chart Name = "chart"
	// ChartUpgrades is that it may also give that chart other values, since nothing else uses the operator.
	ChartUpgrades Name = "chart-upgrades"
)

// All lists every capability.
var All = []Name{
	AutonomousConfig, AutonomousEnabled, TaskConfig, A2A, Streaming, RouteTimeouts, Namespaces, RealModel,
	MemoryStore, AccessGrant, PromptFields, Identity, RemoteMemory, ToolsRoute, SystemPrompt, ListTasks, MCPRuntimes, CustomAgentTools, LaterKinds, CallerToken, AgentToken,
	KubernetesMCP, Programs, Chart, ChartUpgrades,
}

// Missing gives the reason for each capability that a target lacks.
type Missing map[Name]string

// An origin is the release of a component from which on KAOS is known to have a capability.
type origin struct {
	component, version string
	// observed is false where only the version tells whether a target has it.
	observed bool
}

var origins = map[Name]origin{
	AutonomousConfig: {component.Operator, "0.4.0", true},
	TaskConfig:       {component.Operator, "0.4.0", true},
	A2A:              {component.Agent, "0.4.0", true},
	Streaming:        {component.Agent, "0.4.0", true},
	MemoryStore:      {component.Operator, "0.8.0", true},
	AccessGrant:      {component.Operator, "0.8.0", true},
	PromptFields:     {component.Operator, "0.8.0", true},
	MCPRuntimes:      {component.Operator, "0.7.8", false},
	Identity:         {component.Agent, "0.7.0", false},
	RemoteMemory:     {component.Agent, "0.7.0", false},
	ToolsRoute:       {component.Agent, "0.7.0", false},
	CustomAgentTools: {component.Agent, "0.7.0", false},
	ListTasks:        {component.Agent, "0.4.5", false},
	SystemPrompt:     {component.Agent, "0.6.0", false},
}

// Owner is the component whose version tells whether a target must have the capability, or "".
func (n Name) Owner() string { return origins[n].component }

// PromisedBy is true if a target with these components is known to have the capability.
func (n Name) PromisedBy(components component.List) bool {
	part, found := components.Find(n.Owner())
	return found && (!part.Real || part.Release() != nil && !n.predates(part))
}

func (n Name) predates(part component.Component) bool {
	return part.Release() != nil && part.Release().LessThan(semver.MustParse(origins[n].version))
}

// TooNewFor gives the capabilities that the components' versions rule out.
func TooNewFor(components component.List) Missing {
	missing := Missing{}
	for name, origin := range origins {
		if part, _ := components.Find(origin.component); !origin.observed && name.predates(part) {
			missing[name] = fmt.Sprintf("it is known only from %s %s on", origin.component, origin.version)
		}
	}
	return missing
}
