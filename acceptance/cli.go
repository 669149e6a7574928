package acceptance

import (
	"encoding/json"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// The CLI reaches pods by port-forward, which the Role for one namespace does not allow.
var _ = Describe("The kaos CLI", Label("multi-agent", "cli"), needsPrograms, needsNamespaces, func() {
	var prompt string

	BeforeEach(func() { prompt = suite.Unique("Hello") })

	It("chats with an agent in a session, and shows that session's memory", func(ctx SpecContext) {
		agent := suite.CommonAgent(ctx)
		suite.Script(ctx, prompt, script.Say("Hello to you."))

		Expect(suite.CommonKaos(ctx, "agent", "invoke", agent.Name, "--port", "$FREE_PORT", "--message", prompt, "--session", prompt)).
			To(succeedWith(ContainSubstring("Hello to you.")))
		Expect(suite.CommonKaos(ctx, "agent", "memory", agent.Name, "--port", "$FREE_PORT", "--session-id", prompt)).
			To(succeedWith(MatchRegexp(`(?s)%s.*Hello to you\.`, prompt)))
	})

	DescribeTable("streams", suite.Needs(capability.Streaming),
		func(ctx SpecContext, answer string) {
			agent := suite.CommonAgent(ctx)
			suite.Script(ctx, prompt, record(prompt), script.Say(answer))
			Expect(suite.CommonKaos(ctx, "agent", "invoke", agent.Name, "--port", "$FREE_PORT", "--message", prompt, "--stream")).
				To(succeedWith(MatchRegexp(`(?s)\brecord\b.*%s`, regexp.QuoteMeta(answer))))
		},
		Entry("progress and an answer", "Counted."), Entry("an answer that is JSON", `{"count": 1}`),
	)

	It("sends a task", needsA2A, listsTasks, func(ctx SpecContext) {
		agent := suite.CommonAgent(ctx)
		suite.Script(ctx, prompt, script.Say("Done."))
		sent := suite.CommonKaos(ctx, "agent", "a2a", "send", agent.Name, "--port", "$FREE_PORT", "--message", prompt)
		Expect(sent).To(succeedWith(naming(asked(must(agent.ListTasks(ctx)).Tasks, prompt)[0].ID, "completed")))
	})

	It("lists an agent's tools", suite.Needs(capability.ToolsRoute), func(ctx SpecContext) {
		Expect(suite.CommonKaos(ctx, "agent", "tools", suite.CommonAgent(ctx).Name)).To(succeedWith(MatchRegexp(`\badd\b\W+Add two numbers\.`)))
	})

	It("calls a tool", func(ctx SpecContext) {
		tools := suite.Common(ctx, "common-tools").Name("common-tools")
		Expect(suite.CommonKaos(ctx, "mcp", "invoke", tools, "--port", "$FREE_PORT", "--tool", "add", "--args", `{"a": 19, "b": 23}`)).
			To(succeedWith(MatchRegexp(`\b42\b`)))
	})

	It("fails for an agent that does not exist", func(ctx SpecContext) {
		Expect(suite.Kaos(ctx, "agent", "status", "absent")).To(And(HaveField("Status", 1), HaveField("Output", ContainSubstring("absent"))))
	})

	It("deploys, lists and deletes an agent", func(ctx SpecContext) {
		kaos := suite.KaosApart(ctx)
		Expect(kaos("agent", "deploy", "clerk", "--modelapi", "absent", "--model", "any", "--namespace", "$NAMESPACE")).
			To(succeedWith(ContainSubstring("clerk")))
		Expect(kaos("agent", "list", "--namespace", "$NAMESPACE")).To(succeedWith(MatchRegexp(`(?m)^clerk `)))
		Expect(kaos("agent", "delete", "clerk", "--namespace", "$NAMESPACE")).To(succeedWith(ContainSubstring("clerk")))
		Expect(kaos("agent", "list", "--namespace", "$NAMESPACE")).To(succeedWith(Not(MatchRegexp(`(?m)^clerk `))))
	})

	DescribeTable("writes a manifest with a description",
		func(ctx SpecContext, description string) {
			written := suite.Kaos(ctx, "agent", "deploy", "clerk", "--modelapi", "model", "--model", "any",
				"--mcp", "tools", "--description", description, "--dry-run")
			Expect(json.RawMessage(must(yaml.YAMLToJSON([]byte(written.Output))))).To(HaveShape(
				`{kind: Agent, metadata: {name: clerk},
					spec: {modelAPI: model, model: any, mcpServers: [tools], config: {description: %s}}}`, description))
		},
		Entry("of plain words", "Says hello."), Entry("that has quotes", `Says "hello".`),
	)

	It("gives a sample's MemoryStore the ModelAPI that --modelapi names", func(ctx SpecContext) {
		written := suite.Kaos(ctx, "samples", "deploy", "7-memory-agent", "--modelapi", "mine", "--dry-run")
		Expect(regexp.MustCompile(`modelAPI: \S+`).FindAllString(written.Output, -1)).To(HaveEach("modelAPI: mine"))
	})

	It("fails when a sample is not ready in time", func(ctx SpecContext) {
		// Its key Secret is missing, so its pod cannot start.
		Expect(suite.KaosApart(ctx)("samples", "deploy", "5-proxy-external-api", "--namespace", "$NAMESPACE", "--wait", "--wait-timeout", "1")).
			To(And(HaveField("Output", ContainSubstring("external-agent")), HaveField("Status", Not(BeZero()))))
	})
})
