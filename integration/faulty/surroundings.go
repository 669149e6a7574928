package main

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/script"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// These would disturb the other faulty specs. Their label leaves them out unless a focus picks them.
var _ = Describe("A spec that changes its surroundings", Serial, Ordered, Label("core", "slow"), func() {
	It("loses the recording model", func(ctx SpecContext) {
		model := suite.Script(ctx, suite.Unique("Hello"), script.Say("Hello."))
		Expect(suite.Common(ctx, "shared-recorder").Get("shared-recorder").KillPods(ctx)).To(Succeed())
		Expect(model.Count(ctx)).To(Equal(1))
	})

	It("needs a fixture's variables", func(ctx SpecContext) { suite.Common(ctx, "common-bare") })

	It("varies the chart", func(ctx SpecContext) {
		suite.CommonTools(ctx)
		suite.VaryChart(ctx).Upgrade(ctx, "gatewayAPI: {createGateway: false, gatewayName: varied}")
		tools := suite.Load("separate.yaml").Park().Apply(ctx, "tools").Get("tools")
		Eventually(ctx, tools.HTTPRoute).Should(matchers.HaveShape(`{spec: {parentRefs: [{name: varied}]}}`))
	})

	It("has its Gateway and its fixtures after the chart", func(ctx SpecContext) {
		Expect(suite.CommonTools(ctx).ToolNames(ctx)).To(ContainElement("add"))
	})
})
