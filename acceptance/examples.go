package acceptance

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("The example", Label("multi-agent", "examples"), earliest, needsPrograms, needsNamespaces, func() {
	for _, page := range suite.Pages() {
		It(page.Name+" runs to its end", func(ctx SpecContext) {
			Expect(suite.RunPage(ctx, page)).To(Succeed())
		})
	}
})
