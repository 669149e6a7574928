package acceptance

import (
	"net/http"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A Proxy ModelAPI", oneSetup, Label("core", "model-api"), early, func() {
	var app *suite.App
	var model gateway.Model

	BeforeAll(func(ctx SpecContext) {
		app = suite.Common(ctx, "common-model")
		model = app.Model("common-model")
	})

	It("is Ready, with its Service as its endpoint", ofOperator, Label("smoke"), func(ctx SpecContext) {
		ref := app.Get("common-model")
		Expect(ref.State(ctx)).To(beServedAt(ref, "modelapi"))
	})

	It("lists exactly its models", Label("smoke"), func(ctx SpecContext) {
		Expect(model.Models(ctx)).To(ConsistOf("scripted", "spare"))
	})

	It("completes a chat from its backend", Label("smoke"), func(ctx SpecContext) {
		prompt := suite.Unique("Hello")
		backend := suite.Script(ctx, prompt, script.Say("Hello from the backend."))

		Expect(model.Chat(ctx, "spare", prompt)).To(HaveText("Hello from the backend."))
		Expect(backend.Requests(ctx)).To(HaveExactElements(And(
			HaveField("Model", "spare"), HaveField("Transcript()", []string{"user: " + prompt}),
		)))
	})

	It("streams the backend's reply in pieces", func(ctx SpecContext) {
		prompt := suite.Unique("Stream")
		backend := suite.Script(ctx, prompt, script.Say("one, two,\n  three"))

		stream := must(model.Stream(ctx, "scripted", prompt))
		Expect(stream.Text()).To(Equal("one, two,\n  three"))
		Expect(len(stream.Chunks)).To(BeNumerically(">", 1), "the pieces")
		Expect(stream.Finish).To(Equal("stop"))
		Expect(backend.Requests(ctx)).To(HaveExactElements(HaveField("Stream", true)))
	})

	It("carries an Agent's run, with its tool's result and its model's refusal", func(ctx SpecContext) {
		agent, prompt := common(ctx, "common-proxied"), suite.Unique("Add")
		backend := suite.Script(ctx, prompt, script.Call("add", script.Args{"a": 19, "b": 23}), script.Say("Added."),
			script.Refuse(http.StatusBadRequest, "the backend says no"))

		Expect(agent.Chat(ctx, prompt)).To(HaveText("Added."))
		Expect(backend.ToolResults(ctx)).To(HaveExactElements("42"))
		Expect(backend.Requests(ctx)).To(HaveEach(HaveField("Model", "spare")))
		Expect(told(agent.Chat(ctx, prompt))).To(ContainSubstring("the backend says no"))
	})

	It("passes a tool call back unchanged", func(ctx SpecContext) {
		prompt := suite.Unique("Call")
		suite.Script(ctx, prompt, script.Call("add", script.Args{"a": 1, "b": 2}))

		Expect(model.Chat(ctx, "scripted", prompt)).To(And(
			HaveField("ToolCalls", []string{`add({"a":1,"b":2})`}), HaveField("Finish", "tool_calls"),
		))
	})

	It("refuses a model that it does not list, without asking its backend", func(ctx SpecContext) {
		prompt := suite.Unique("Unlisted")
		backend := suite.Script(ctx, prompt, script.Say("This must not be asked for."))

		_, err := model.Chat(ctx, "unlisted", prompt)
		Expect(gateway.StatusOf(err)).To(Equal(http.StatusBadRequest))
		Expect(backend.Requests(ctx)).To(BeEmpty())
	})

	It("passes on its backend's refusal", func(ctx SpecContext) {
		prompt := suite.Unique("Refuse")
		backend := suite.Script(ctx, prompt, script.Refuse(http.StatusBadRequest, "the backend says no"))

		_, err := model.Chat(ctx, "scripted", prompt)
		Expect(gateway.StatusOf(err)).To(Equal(http.StatusBadRequest))
		Expect(err).To(MatchError(ContainSubstring("the backend says no")))
		Expect(backend.Count(ctx)).To(Equal(1))
	})
})
