package pinned

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/acceptance/internal/workshop"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

var _ = Describe("A custom agent", Ordered, ContinueOnFailure, pinned, Label("multi-agent", "custom-agent"),
	suite.Needs(capability.CustomAgentTools), func() {
		var shop workshop.Shop

		BeforeAll(func(ctx SpecContext) { shop = workshop.Open(ctx) })

		It("has a pais command that names what is wrong with its target", func(ctx SpecContext) {
			shop.Expect(ctx, `
			pais("run", "absent.py") => [1, "", "Error: File 'absent.py' not found"]
			pais("run", "absent") => [1, "", "Error: File 'absent' not found"]
			pais("run", "empty.txt") => [1, "", "Error: File 'empty.txt' not found"]
			pais("run") => [1, "", "Error: File 'agent.py' not found"]
			pais("run", ":helper") => [1, "", "Error: File 'agent.py' not found"]
			pais("run", "empty.py") => [1, "", "Error: No pydantic_ai.Agent found in empty.py"]
			pais("run", "empty.py:helper") => [1, "", "Error: 'helper' not found in empty.py"]
			pais("run", "odd:name.py:helper") => [1, "", "Error: File 'odd:name.py' not found"]
			pais("init") => [1, "", "~Error: kaos-cli not installed.*"]`)
		})

		It("has a pais command that gives help and its version, and serves where it is told to", func(ctx SpecContext) {
			shop.Expect(ctx, `
			pais() => [<number>, "~.*Usage.*version.*", ""]
			pais("version") => [0, '~pais \d+\.\d+.*', ""]
			pais("run", "whole.py") => [0, <any>, <any>, {host: 0.0.0.0, port: 8000, reload: false}]
			pais("run", "whole.py", "--host", "::1", "--port", "81", "--reload") => [0, <any>, <any>, {host: "::1", port: 81, reload: true}]`)
		})
	})
