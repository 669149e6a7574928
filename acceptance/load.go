package acceptance

import (
	_ "embed"

	. "github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed programs/brokered_agent.py
var brokeredAgentProgram string

// A loadTeam is what manifests/agent/load.yaml deploys. No other spec shares it, since a fault may stop an agent for minutes.
type loadTeam struct {
	// The foreman has the bench's tools. It, the keeper and stringy, which is in string mode, know the aide as "colleague".
	aide, foreman, stringy, keeper, brokered gateway.Agent
	bench                                    gateway.MCP
	// instructions are stringy's and the keeper's.
	instructions string
}

var _ = Describe("Under load, an Agent", oneSetup, Label("multi-agent", "load"), earliest, func() {
	var team loadTeam

	BeforeAll(func(ctx SpecContext) {
		app := suite.Load("agent/load.yaml").RunPython("brokered", brokeredAgentProgram)
		team.instructions = longText("Be thorough.", 12_000) + "That is all."
		for _, name := range []string{"stringy", "keeper"} {
			app.Edit(name, "spec: {config: {instructions: %q}}", team.instructions)
		}
		app.Deploy(ctx)
		team.aide, team.foreman = app.Agent("aide"), app.Agent("foreman")
		team.stringy, team.keeper = app.Agent("stringy"), app.Agent("keeper")
		team.brokered = app.Agent("brokered")
		team.bench = app.MCP("bench")
	})

	longTexts(&team)
	laterTurns(&team)
	crowds(&team)
	waits(&team)
})
