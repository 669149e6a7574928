package worker

import (
	"context"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
)

// Needs gives the labels by which a spec asks for capabilities.
func Needs(names ...capability.Name) (labels ginkgo.Labels) {
	for _, name := range names {
		labels = append(labels, verdict.NeedsPrefix+string(name))
	}
	return labels
}

// Has reports whether the target has a capability.
func Has(ctx context.Context, name capability.Name) bool {
	reason, err := own.Lacks(ctx, name)
	SetUp(err)
	return reason == ""
}

func checkCapabilities(ctx ginkgo.SpecContext) {
	own.BeginSpec()
	for _, label := range own.Spec.Labels {
		word, needed := strings.CutPrefix(label, verdict.NeedsPrefix)
		name := capability.Name(word)
		if needed && !Has(ctx, name) {
			own.Spec.Lacks = name
			own.Spec.Reason = own.Info.Missing[name]
			conclude(report.Lacking, 0)
		}
	}
}
