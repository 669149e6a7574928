package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("An Agent whose worker", Label("multi-agent", "delegation"), early, func() {
	var order, task string

	BeforeEach(func() { order, task = suite.Unique("Order"), suite.Unique("Task") })

	It("is dead tells the model so, and finishes its run", func(ctx SpecContext) {
		app := suite.Load("team/pair.yaml").Park("worker").Deploy(ctx)
		model := suite.Script(ctx, order, delegate(app.Agent("worker"), task), script.Say("Nobody is there."))

		Expect(app.Agent("boss").Chat(ctx, order)).To(HaveText("Nobody is there."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements(ContainSubstring(app.Name("worker"))))
	})

	It("is created after it reaches that worker once it is Ready", ofOperator, unconfirmed, func(ctx SpecContext) {
		app := suite.Load("team/pair.yaml").Deploy(ctx, "boss")
		boss, worker := app.Agent("boss"), app.Agent("worker")
		Expect(boss.Skills(ctx)).To(BeEmpty())
		alone := must(app.Get("boss").Deployment(ctx))

		app.Deploy(ctx, "worker")
		Eventually(ctx, app.Get("boss").Deployment).Should(BeNewerThan(alone))
		app.AwaitReplacement(ctx, "boss")

		model := suite.Script(ctx, order, delegate(worker, task), script.Say("Done."))
		suite.Script(ctx, task, script.Say("I came late."))
		Expect(boss.Chat(ctx, order)).To(HaveText("Done."))
		Expect(model.ToolResults(ctx)).To(HaveExactElements("I came late."))
	})
})
