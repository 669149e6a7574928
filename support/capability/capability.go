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

// An origin is the release of a component from which on KAOS has a capability.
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
			missing[name] = fmt.Sprintf("it came with %s %s", origin.component, origin.version)
		}
	}
	return missing
}
