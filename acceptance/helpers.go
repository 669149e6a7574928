// Package acceptance holds the specs. They know a Kubernetes API and a gateway, and nothing else of their target.
package acceptance

import (
	"context"
	"fmt"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// apology starts the text of a failed chat, which KAOS answers with HTTP 200.
const apology = "Sorry, I encountered an error: "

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

// listsTasks marks the specs that call ListTasks.
var listsTasks = suite.Needs(capability.ListTasks)

// needsStores marks the specs that apply a MemoryStore.
var needsStores = suite.Needs(capability.MemoryStore, capability.LaterKinds)

// variant deploys one agent of manifests/agent/variants.yaml.
func variant(ctx context.Context, name string) gateway.Agent {
	return suite.Load("agent/variants.yaml").Deploy(ctx, name).Agent(name)
}

// say has one turn of a session, in which the model answers "re " and the text.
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

// answers gives a site's replies with status 200 and these bodies.
func answers(bodies ...string) (replies []recorder.Answer) {
	for _, body := range bodies {
		replies = append(replies, recorder.Answer{JSON: body})
	}
	return replies
}

// callsOf reads the shared tool server's own count for a key.
func callsOf(key string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		GinkgoHelper()
		result, err := suite.SharedTools(ctx).Call(ctx, "count", script.Args{"key": key})
		return result.Text, err
	}
}

// record asks the shared tool server to count one call.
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
	Eventually(ctx, agent.GetTask).WithArguments(task.ID).ShouldNot(BeInState("working"))
	return must(agent.GetTask(ctx, task.ID))
}

// inBackground starts a call, and returns a function that waits for its result.
func inBackground[T any](call func() (T, error)) func() (T, error) {
	result := sync.OnceValues(call)
	go result() //nolint:errcheck // the caller gets the same result
	return result
}

// readyStatus is the whole status of a ready resource whose Service has that prefix.
func readyStatus(ref cluster.Ref, servicePrefix string) cluster.Status {
	return cluster.Status{
		Phase: "Ready", Ready: true, Message: "Deployment ready replicas: 1/1",
		Endpoint: fmt.Sprintf("http://%s-%s.%s.svc.cluster.local:8000", servicePrefix, ref.Name, ref.Namespace),
	}
}

// forEachKind gives a table an entry for each resource in manifests/separate.yaml.
func forEachKind() []TableEntry {
	return []TableEntry{Entry("for a ModelAPI", "model"), Entry("for an MCPServer", "tools"), Entry("for an Agent", "agent")}
}
