// Package acceptance holds the specs. They know a Kubernetes API and a gateway, and nothing else of their target.
package acceptance

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

const completions = "/v1/chat/completions"

// pinned marks a spec of today's wording or defaults. KAOS's maintainer would edit it, and not call its failure a bug.
var pinned = Label("pinned")

// Containers with a higher priority start first, so that no process is left with a long one at the end.
const (
	early    = SpecPriority(1)
	earliest = SpecPriority(2)
)

// These mark the specs whose subject is, on the default sandbox, a stand-in.
var (
	ofOperator     = suite.About(component.Operator)
	ofPythonString = suite.About(component.PythonString)
	ofCodeMode     = suite.About(component.CodeMode)
)

// unconfirmed marks a spec about the operator that has never passed against a real one.
var unconfirmed = Label("unconfirmed")

// oneSetup marks a container whose BeforeAll runs once for all its specs. A spec that fails does not stop the others.
var oneSetup = []any{Ordered, ContinueOnFailure}

// These skip a spec on a target that lacks what it uses.
var (
	listsTasks      = suite.Needs(capability.ListTasks)
	needsA2A        = suite.Needs(capability.A2A)
	needsIdentity   = suite.Needs(capability.Identity)
	needsMemory     = suite.Needs(capability.RemoteMemory)
	needsNamespaces = suite.Needs(capability.Namespaces)
	needsOwnTools   = suite.Needs(capability.CustomAgentTools)
	needsPrograms   = suite.Needs(capability.Programs)
	needsRuntimes   = suite.Needs(capability.MCPRuntimes)
	needsToken      = suite.Needs(capability.AgentToken)
	needsStores     = suite.Needs(capability.MemoryStore, capability.LaterKinds)
)

// load reads a manifest whose agents have tools.
func load(file string) *suite.App {
	GinkgoHelper()
	return suite.Load(file).OnCommonTools()
}

// variant deploys one agent of manifests/agent/variants.yaml.
func variant(ctx context.Context, name string) gateway.Agent {
	GinkgoHelper()
	return load("agent/variants.yaml").Deploy(ctx, name).Agent(name)
}

// common gives an agent of manifests/common.yaml.
func common(ctx context.Context, name string) gateway.Agent {
	GinkgoHelper()
	return suite.Common(ctx, name).Agent(name)
}

// asked keeps the tasks that began with one of the prompts, since other specs use a common agent too.
func asked(tasks []gateway.Task, prompts ...string) []gateway.Task {
	var kept []gateway.Task
	for _, task := range tasks {
		if len(task.History) > 0 && slices.Contains(prompts, task.History[0].Parts[0].Text) {
			kept = append(kept, task)
		}
	}
	return kept
}

// mocked deploys an agent with CommonTools, whose replies DEBUG_MOCK_RESPONSES scripts.
func mocked(ctx context.Context, replies ...script.Reply) gateway.Agent {
	GinkgoHelper()
	return load("agent/mocked.yaml").Mock("mocked", replies...).Deploy(ctx).Agent("mocked")
}

// say has one turn of a session, in which the model answers "re " and the text. It gives the messages that the model received.
func say(ctx context.Context, agent gateway.Agent, session, text string) (received []string) {
	GinkgoHelper()
	model := suite.Script(ctx, text, script.Say("re "+text))
	Expect(agent.Chat(ctx, text, gateway.InSession(session))).To(HaveText("re " + text))
	return must(model.Transcripts(ctx))[0]
}

// resultsOf has an agent act on replies, and gives what its tools told the model.
func resultsOf(ctx context.Context, agent gateway.Agent, replies ...script.Reply) []string {
	GinkgoHelper()
	prompt := suite.Unique("Act")
	model := suite.Script(ctx, prompt, append(replies, script.Say("Done."))...)
	Expect(agent.Chat(ctx, prompt)).To(HaveText("Done."))
	return must(model.ToolResults(ctx))
}

// attempt is resultsOf for a run that may fail. It gives what the model had been told by then.
func attempt(ctx context.Context, agent gateway.Agent, replies ...script.Reply) []string {
	GinkgoHelper()
	prompt := suite.Unique("Try")
	model := suite.Script(ctx, prompt, append(replies, script.Say("Done."))...)
	told(agent.Chat(ctx, prompt))
	return must(model.ToolResults(ctx))
}

// told is what a chat gave its caller. A failed run may come as a reply or as an HTTP error.
func told(reply gateway.Reply, err error) string {
	GinkgoHelper()
	if gateway.StatusOf(err) >= http.StatusBadRequest {
		return err.Error()
	}
	return must(reply, err).Text
}

// expectFailedChat has a chat in a new session, whose run must end in an error.
func expectFailedChat(ctx context.Context, agent gateway.Agent, prompt string) {
	GinkgoHelper()
	session := suite.Unique("session")
	text := told(agent.Chat(ctx, prompt, gateway.InSession(session)))
	events := must(agent.Events(ctx, session))
	Expect(events).To(ContainElement(HaveField("Type", "error")))
	Expect(events).NotTo(ContainElement(HaveField("Type", "agent_response")))
	Expect(text).NotTo(BeEmpty())
}

// endedBy matches a task whose budget of that name has run out, or with "" a task that no budget ended.
func endedBy(budget string) OmegaMatcher {
	return WithTransform(exhaustedBudget, Equal(budget))
}

// exhaustedBudget names the budget that ended a task, or is "".
func exhaustedBudget(task gateway.Task) string {
	for _, event := range task.Events {
		if event.Type == "autonomous.budget.exhausted" {
			return fmt.Sprint(event.Data["reason"])
		}
	}
	return ""
}

// naming matches a text that has each of these.
func naming(parts ...string) OmegaMatcher {
	var each []OmegaMatcher
	for _, part := range parts {
		each = append(each, ContainSubstring(part))
	}
	return And(each...)
}

// rpc is the body of a JSON-RPC request.
func rpc(id any, method string, params any) gateway.Params {
	return gateway.Params{"jsonrpc": "2.0", "id": id, "method": method, "params": params}
}

// succeedWith matches a command that printed that output and ended with status 0.
func succeedWith(output OmegaMatcher) OmegaMatcher {
	// The transform changes nothing. It makes a wrong status show the whole outcome, with what the command printed.
	whole := func(outcome any) any { return outcome }
	return And(HaveField("Output", output), WithTransform(whole, HaveField("Status", 0)))
}

// callsOf reads the common tool server's own count for a key.
func callsOf(key string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		GinkgoHelper()
		result, err := suite.CommonTools(ctx).Call(ctx, "count", script.Args{"key": key})
		return result.Text, err
	}
}

// record asks the common tool server to count one call.
func record(key string) script.Reply { return script.Call("record", script.Args{"key": key}) }

// delegate asks for a task to go to a worker.
func delegate(worker gateway.Agent, task string) script.Reply {
	return script.Call(worker.DelegationTool(), script.Args{"task": task})
}

// must fails the spec on an error, and otherwise gives the value.
func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

// finished waits until a task has stopped working.
func finished(ctx context.Context, agent gateway.Agent, task gateway.Task) gateway.Task {
	GinkgoHelper()
	Eventually(ctx, agent.GetTask).WithArguments(task.ID).Should(HaveField("Running()", false))
	return must(agent.GetTask(ctx, task.ID))
}

// inBackground starts a call, and returns a function that waits for its result.
func inBackground[T any](call func() (T, error)) func() (T, error) {
	result := sync.OnceValues(call)
	go result() //nolint:errcheck // the caller gets the same result
	return result
}
