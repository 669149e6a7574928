// Package capability names the optional things that a spec may need from its target.
package capability

// A Name is one capability, as E2E_REQUIRE spells it.
type Name string

// From the Agent CRD's schema.
const (
	AutonomousConfig  Name = "autonomous-config"
	AutonomousEnabled Name = "autonomous-enabled-field"
	TaskConfig        Name = "task-config"
)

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
)

// All lists every capability.
var All = []Name{AutonomousConfig, AutonomousEnabled, TaskConfig, A2A, Streaming, RouteTimeouts, Namespaces, RealModel}

// Missing gives the reason for each capability that a target lacks.
type Missing map[Name]string
