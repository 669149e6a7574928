package acceptance

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

const (
	// longBytes is more than the round numbers at which a text is often cut, up to 256 KiB, and well within MCP's 1 MiB.
	longBytes = 270_000
	// dozens is more than the usual sizes of a pool, a semaphore or a set of threads, which go up to 32.
	dozens = 36
)

// longText begins with a text, and goes on for that many bytes. No two of its lines are alike, and it ends in white space.
func longText(beginning string, size int) string {
	var text strings.Builder
	text.WriteString(beginning)
	for line := 1; text.Len() < size; line++ {
		fmt.Fprintf(&text, "\n  Line %d has \"quotes\", a \\, an ü and a 🙂, which each hop on the way must pass on as they are. ", line)
	}
	return text.String()
}

// A way starts a turn. The function that it returns waits for the answer.
type way func(ctx context.Context, agent gateway.Agent, session, text string) (answer func() string)

func byChat(ctx context.Context, agent gateway.Agent, session, text string) func() string {
	reply := inBackground(func() (gateway.Reply, error) { return agent.Chat(ctx, text, gateway.InSession(session)) })
	return func() string {
		GinkgoHelper()
		return must(reply()).Text
	}
}

func byStream(ctx context.Context, agent gateway.Agent, session, text string) func() string {
	stream := inBackground(func() (gateway.Stream, error) { return agent.Stream(ctx, text, gateway.InSession(session)) })
	return func() string {
		GinkgoHelper()
		Expect(stream()).To(HaveField("Finish", "stop"))
		return must(stream()).Text()
	}
}

func byTask(ctx context.Context, agent gateway.Agent, session, text string) func() string {
	task := inBackground(func() (gateway.Task, error) {
		return agent.SendMessage(ctx, gateway.Message(text).With("contextId", session))
	})
	return func() string {
		GinkgoHelper()
		Expect(task()).To(BeInState("completed"))
		lines := must(task()).Transcript()
		Expect(lines).To(HaveExactElements("user: "+text, HavePrefix("agent: ")), "the task's history")
		return strings.TrimPrefix(lines[1], "agent: ")
	}
}

func byAutonomousTask(ctx context.Context, agent gateway.Agent, session, text string) func() string {
	GinkgoHelper()
	started := must(agent.SendMessage(ctx, gateway.Message(text).With("contextId", session).Autonomously(gateway.Budgets{})))
	return func() string {
		GinkgoHelper()
		task := finished(ctx, agent, started)
		Expect(task).To(BeInState("completed"))
		return task.Output
	}
}

// directWays are the entries for the ways in which one run of the model answers one question.
func directWays() []TableEntry {
	return []TableEntry{
		Entry("a chat", way(byChat)),
		Entry("a streamed chat", suite.Needs(capability.Streaming), way(byStream)),
		Entry("a task", needsA2A, way(byTask)),
	}
}

func everyWay() []TableEntry {
	return append(directWays(), Entry("an autonomous task", needsA2A, way(byAutonomousTask)))
}

// A crowd has a script for each of its prompts.
type crowd struct {
	prompts []string
	models  []recorder.Conversation
}

// newCrowd scripts a conversation for each of that many new prompts. Its own requests stay out of the report.
func newCrowd(ctx context.Context, size int, replies func(prompt string) []script.Reply) (c crowd) {
	GinkgoHelper()
	for range size {
		prompt := suite.Unique("Guest")
		c.prompts = append(c.prompts, prompt)
		c.models = append(c.models, suite.Script(trace.Never(ctx), prompt, replies(prompt)...))
	}
	return c
}

func answerTo(prompt string) string { return "An answer for " + prompt }

func answering(prompt string) []script.Reply { return []script.Reply{script.Say(answerTo(prompt))} }

func holding(prompt string) []script.Reply {
	return []script.Reply{script.Say(answerTo(prompt)).Held()}
}

// start begins a turn for each prompt, in a session of that name. The function that it returns checks that each got its own answer.
func (c crowd) start(ctx context.Context, agent gateway.Agent, begin way) (expectOwnAnswers func()) {
	GinkgoHelper()
	var pending []func() string
	for _, prompt := range c.prompts {
		pending = append(pending, begin(ctx, agent, prompt, prompt))
	}
	return func() {
		GinkgoHelper()
		for i, answer := range pending {
			Expect(answer()).To(Equal(answerTo(c.prompts[i])))
		}
	}
}

// awaitAtModel waits until the model has a request of each.
func (c crowd) awaitAtModel(ctx context.Context) {
	GinkgoHelper()
	arrived := make([]bool, len(c.models))
	Eventually(trace.Never(ctx), func(ctx context.Context) (count int, err error) {
		for i, model := range c.models {
			if !arrived[i] {
				requests, err := model.Count(ctx)
				if err != nil {
					return count, err
				}
				arrived[i] = requests > 0
			}
			if arrived[i] {
				count++
			}
		}
		return count, nil
	}).Should(Equal(len(c.models)), "the turns that are at the model at once")
}

// release lets the held replies go, the newest first.
func (c crowd) release(ctx context.Context) {
	GinkgoHelper()
	for i := range c.models {
		Expect(c.models[len(c.models)-1-i].Release(trace.Never(ctx))).To(Succeed())
	}
}

// expectAnswering checks an agent's probe, and has a chat with it.
func expectAnswering(ctx context.Context, agent gateway.Agent) {
	GinkgoHelper()
	Expect(agent.Health(ctx)).To(HaveField("Status", "healthy"))
	say(ctx, agent, suite.Unique("session"), suite.Unique("Meanwhile"))
}

// expectToKeepAnswering is for a pause of the agent's own, whose beginning nobody can see.
func expectToKeepAnswering(ctx context.Context, agent gateway.Agent) {
	GinkgoHelper()
	Consistently(ctx, agent.Health).Should(HaveField("Status", "healthy"))
	expectAnswering(ctx, agent)
}

// askInWords is ask for an agent in string mode.
func askInWords(peer, task string) script.Reply {
	call := script.Args{"name": "delegate_to_" + peer, "arguments": script.Args{"task": task}}
	return script.Say(string(must(json.Marshal(call))))
}
