package acceptance

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

//go:embed programs/measured_agent.py
var measuredAgentProgram string

const (
	// warmUpRounds fill the agent's memory up to its limits. A round has one turn of each kind.
	warmUpRounds = 5
	// Python gives each letter of these texts four bytes, so one that is kept in each of 14 rounds comes to 3 MiB.
	soakBytes = 55_000
	// An agent lets go of its finished turns in batches, at least once in this many rounds.
	batchRounds = 7
	// Caches and connection pools come and go by less than these.
	spareKiB     = 2 << 10
	spareHandles = 10
)

// holdings are what an agent's process has in use.
type holdings struct{ KiB, Files, Threads, Coroutines int }

// A soakTurn is one kind of turn, under the name that the report gives its cost. It asserts its own answer.
type soakTurn struct {
	name string
	have func(context.Context)
}

var _ = Describe("An Agent's RAM, open files, threads and coroutines level off over", Label("core", "load"), earliest, func() {
	answer := longText("The answer.", soakBytes)
	var app *suite.App
	var agent gateway.Agent

	BeforeEach(func() {
		app = suite.Load("agent/measured.yaml").RunPython("measured", measuredAgentProgram)
		agent = app.Agent("measured")
	})

	scriptedQuestion := func(ctx SpecContext, rounds int, replies ...script.Reply) string {
		GinkgoHelper()
		prompt := suite.Unique("Soak")
		suite.Script(ctx, prompt, slices.Repeat(replies, warmUpRounds+rounds)...)
		return longText(prompt, soakBytes)
	}
	// answered has each turn in a new session, unless it is given one.
	answered := func(begin way, session, question string) func(context.Context) {
		return func(ctx context.Context) {
			Expect(begin(ctx, agent, cmp.Or(session, suite.Unique("session")), question)()).To(Equal(answer))
		}
	}

	// A delegated task is short, since an agent keeps thousands of its tasks by design.
	It("hundreds of turns", func(ctx SpecContext) {
		const rounds = 45
		app.Deploy(ctx)
		job := suite.Unique("Job")
		suite.Script(ctx, job, script.Say("Here.").Forever())
		refused := scriptedQuestion(ctx, rounds, script.Refuse(http.StatusBadRequest, "on strike"))

		expectToLevelOff(ctx, agent, rounds,
			soakTurn{"a chat", answered(byChat, "lasting", scriptedQuestion(ctx, rounds, script.Say(answer)))},
			soakTurn{"a streamed chat", answered(byStream, "", scriptedQuestion(ctx, rounds, script.Say(answer)))},
			soakTurn{"a chat with one delegation", answered(byChat, "", scriptedQuestion(ctx, rounds, ask("again", job), script.Say(answer)))},
			soakTurn{"a chat whose model fails", func(ctx context.Context) {
				Expect(told(agent.Chat(ctx, refused))).To(ContainSubstring("on strike"))
			}},
		)
	})

	// An agent connects to its MCPServers anew for each turn, which makes that four times as dear.
	It("dozens of turns with a tool", func(ctx SpecContext) {
		const rounds = 20
		app.Edit("measured", "spec: {mcpServers: [shared-tools]}").OnCommonTools().Deploy(ctx)
		key := suite.Unique("key")
		question := scriptedQuestion(ctx, rounds, record(key), script.Say(answer))

		expectToLevelOff(ctx, agent, rounds, soakTurn{"a chat with one tool call", answered(byChat, key, question)})
		Expect(callsOf(key)(ctx)).To(Equal(fmt.Sprint(warmUpRounds + rounds)))
	})
})

// expectToLevelOff compares what an agent holds before and after that many rounds, and records what each kind of turn costs.
func expectToLevelOff(ctx context.Context, agent gateway.Agent, rounds int, turns ...soakTurn) {
	GinkgoHelper()
	held := make([]holdings, warmUpRounds+rounds)
	took := map[string][]time.Duration{}
	for round := range held {
		for _, turn := range turns {
			began := time.Now()
			turn.have(trace.Never(ctx))
			took[turn.name] = append(took[turn.name], time.Since(began))
		}
		// Each reading collects the garbage, so that none piles up.
		Expect(agent.JSON(ctx, http.MethodGet, "/holdings", nil, &held[round])).To(Succeed())
	}
	for _, turn := range turns {
		suite.RecordCost(turn.name, took[turn.name][warmUpRounds:])
	}

	held = held[warmUpRounds-1:]
	warm, worn := held[0], held[rounds]
	warm.KiB, worn.KiB = leastKiB(held[:batchRounds]), leastKiB(held[len(held)-batchRounds:])
	By(fmt.Sprintf("comparing %+v with %+v", warm, worn))
	Expect(worn.KiB-warm.KiB).To(BeNumerically("<", spareKiB), "the KiB of RAM gained in about %d turns", (len(held)-batchRounds)*len(turns))
	gained := fmt.Sprintf("gained in %d turns", rounds*len(turns))
	Expect(worn.Files-warm.Files).To(BeNumerically("<", spareHandles), "the open files "+gained)
	Expect(worn.Threads-warm.Threads).To(BeNumerically("<", spareHandles), "the threads "+gained)
	Expect(worn.Coroutines-warm.Coroutines).To(BeNumerically("<", spareHandles), "the coroutines "+gained)
}

func leastKiB(readings []holdings) int {
	return slices.MinFunc(readings, func(a, b holdings) int { return cmp.Compare(a.KiB, b.KiB) }).KiB
}
