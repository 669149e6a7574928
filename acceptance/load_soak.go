package acceptance

import (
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

// holdings are what an agent's process has in use.
type holdings struct{ KiB, Files, Threads, Coroutines int }

// A round has one turn of each kind.
const (
	warmUpRounds   = 6
	measuredRounds = 36
	// Python gives each letter of these texts four bytes, so one that is kept in each round comes to 7 MiB.
	soakBytes = 50_000
	// The allocator and the connection pools come and go by less than these.
	spareKiB     = 4 << 10
	spareHandles = measuredRounds / 3
)

// A soakTurn is one kind of turn. It asserts its own answer.
type soakTurn struct {
	name string
	have func(context.Context)
}

var _ = Describe("Over hundreds of turns, an Agent's", Label("core", "load"), earliest, func() {
	It("RAM, open files, threads and coroutines level off", func(ctx SpecContext) {
		agent := load("agent/measured.yaml").RunPython("measured", measuredAgentProgram).Deploy(ctx).Agent("measured")
		turns, key := scriptSoak(ctx, agent)
		took := map[string][]time.Duration{}
		holdingsAfter := func(rounds int) (held holdings) {
			GinkgoHelper()
			clear(took)
			for range rounds {
				for _, turn := range turns {
					began := time.Now()
					turn.have(trace.Never(ctx))
					took[turn.name] = append(took[turn.name], time.Since(began))
				}
			}
			Expect(agent.JSON(ctx, http.MethodGet, "/holdings", nil, &held)).To(Succeed())
			return held
		}

		warm := holdingsAfter(warmUpRounds)
		worn := holdingsAfter(measuredRounds)
		for _, turn := range turns {
			suite.RecordCost(turn.name, took[turn.name])
		}
		Expect(callsOf(key)(ctx)).To(Equal(fmt.Sprint(warmUpRounds + measuredRounds)))
		since := fmt.Sprintf("gained in %d turns", measuredRounds*len(turns))
		Expect(worn.KiB-warm.KiB).To(BeNumerically("<", spareKiB), "the KiB of RAM "+since)
		Expect(worn.Files-warm.Files).To(BeNumerically("<", spareHandles), "the open files "+since)
		Expect(worn.Threads-warm.Threads).To(BeNumerically("<", spareHandles), "the threads "+since)
		Expect(worn.Coroutines-warm.Coroutines).To(BeNumerically("<", spareHandles), "the coroutines "+since)
	})
})

// scriptSoak gives the turns of a round, and the key under which the tool counts its calls.
// A delegated task is short, since an agent keeps thousands of its tasks by design.
func scriptSoak(ctx context.Context, agent gateway.Agent) (turns []soakTurn, key string) {
	GinkgoHelper()
	answer := longText("The answer.", soakBytes)
	scripted := func(replies ...script.Reply) (question string) {
		prompt := suite.Unique("Soak")
		suite.Script(ctx, prompt, slices.Repeat(replies, warmUpRounds+measuredRounds)...)
		return longText(prompt, soakBytes)
	}
	answered := func(begin way, session func() string, question string) func(context.Context) {
		return func(ctx context.Context) {
			Expect(begin(ctx, agent, session(), question)()).To(Equal(answer))
		}
	}
	key, job := suite.Unique("key"), suite.Unique("Job")
	suite.Script(ctx, job, script.Say("Here.").Forever())
	fresh, same := func() string { return suite.Unique("session") }, func() string { return key }
	refused := scripted(script.Refuse(http.StatusBadRequest, "on strike"))

	return []soakTurn{
		{"a chat", answered(byChat, fresh, scripted(script.Say(answer)))},
		{"a streamed chat", answered(byStream, fresh, scripted(script.Say(answer)))},
		{"a chat with one tool call", answered(byChat, same, scripted(record(key), script.Say(answer)))},
		{"a chat with one delegation", answered(byChat, fresh, scripted(ask("again", job), script.Say(answer)))},
		{"a chat whose model fails", func(ctx context.Context) {
			Expect(told(agent.Chat(ctx, refused))).To(ContainSubstring("on strike"))
		}},
	}, key
}
