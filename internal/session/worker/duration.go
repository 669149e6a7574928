package worker

import (
	"slices"

	"github.com/onsi/ginkgo/v2/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// leaveOutDeployment gives a case the time of its own turns.
// Ginkgo counts a scenario's deployment to whichever case runs first, and its removal to the last.
func leaveOutDeployment(result *report.Spec, spec types.SpecReport) {
	if !slices.Contains(spec.Labels(), report.CaseLabel) {
		return
	}
	result.Seconds = 0
	for _, end := range spec.SpecEvents.WithType(types.SpecEventNodeEnd) {
		switch end.NodeType {
		case types.NodeTypeBeforeAll:
			result.Deployment += end.Duration.Seconds()
		case types.NodeTypeIt:
			result.Seconds += end.Duration.Seconds()
		}
	}
	result.Start += result.Deployment
}
