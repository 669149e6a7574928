package suite

import (
	"context"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
)

// Needs decorates a spec or container. Where the target lacks one of the
// capabilities, the spec is unsupported and nothing is applied for it.
func Needs(names ...capability.Name) (labels ginkgo.Labels) {
	for _, name := range names {
		labels = append(labels, verdict.NeedsPrefix+string(name))
	}
	return labels
}

// About decorates a spec or container whose subject is a component that may be a stand-in.
func About(component string) ginkgo.Labels { return ginkgo.Labels{verdict.AboutPrefix + component} }

// Has reports whether the target has a capability.
func Has(ctx context.Context, name capability.Name) bool {
	reason, err := own.Lacks(ctx, name)
	setUp(err)
	return reason == ""
}

func checkCapabilities(ctx ginkgo.SpecContext) {
	own.Gateway.Trace.Drain() // the last spec's cleanup
	for _, label := range own.Spec.Labels {
		if name, needed := strings.CutPrefix(label, verdict.NeedsPrefix); needed && !Has(ctx, capability.Name(name)) {
			own.Spec.Outcome, own.Spec.Lacks, own.Spec.Reason = report.Lacking, capability.Name(name), own.Info.Missing[capability.Name(name)]
			settle(0)
		}
	}
}
