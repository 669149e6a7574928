package suite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
)

const needsPrefix = "needs-"

// Needs decorates a spec or container. Where the target lacks one of the
// capabilities, the spec is unsupported and nothing is applied for it.
func Needs(names ...capability.Name) (labels ginkgo.Labels) {
	for _, name := range names {
		labels = append(labels, needsPrefix+string(name))
	}
	return labels
}

// Has reports whether the target has a capability.
func Has(ctx context.Context, name capability.Name) bool {
	return whyMissing(ctx, name) == ""
}

func checkCapabilities(ctx ginkgo.SpecContext) {
	process.gateway.Trace.Drain() // the last spec's cleanup
	for _, label := range ginkgo.CurrentSpecReport().Labels() {
		name, needed := strings.CutPrefix(label, needsPrefix)
		if !needed || Has(ctx, capability.Name(name)) {
			continue
		}
		current.Reason = fmt.Sprintf("needs %s: %s", name, whyMissing(ctx, capability.Name(name)))
		if slices.Contains(process.settings.Required, capability.Name(name)) {
			current.Reason = "E2E_REQUIRE names a capability that is missing. The spec " + current.Reason
			ginkgo.Fail(current.Reason)
		}
		current.Verdict = report.Unsupported
		ginkgo.Skip("unsupported: " + current.Reason)
	}
}

// whyMissing reads the agent card when it is first needed, since that takes a running agent.
func whyMissing(ctx context.Context, name capability.Name) string {
	missing := process.info.Missing
	if _, known := missing[name]; !known && (name == capability.A2A || name == capability.Streaming) {
		card, err := SharedAgent(ctx).Card(ctx)
		gomega.Expect(err).NotTo(gomega.HaveOccurred())
		missing[capability.A2A], missing[capability.Streaming] = "", ""
		if !slices.Contains(card.SupportedProtocols, "jsonrpc") {
			missing[capability.A2A] = "the agent card lists no jsonrpc protocol"
		}
		if !card.Capabilities.Streaming {
			missing[capability.Streaming] = "the agent card declares no streaming"
		}
	}
	return missing[name]
}
