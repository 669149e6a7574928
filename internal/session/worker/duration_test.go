package worker

import (
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

func TestOnlyACasesDurationLeavesOutTheDeploymentAndItsRemoval(t *testing.T) {
	ended := func(node types.NodeType, seconds time.Duration) types.SpecEvent {
		return types.SpecEvent{SpecEventType: types.SpecEventNodeEnd, NodeType: node, Duration: seconds * time.Second}
	}
	whole := types.Report{StartTime: time.Now()}
	for label, want := range map[string][]float64{report.CaseLabel: {23, 2, 20}, "core": {3, 27, 0}} {
		result := resultOf(types.SpecReport{
			LeafNodeLabels: []string{label}, StartTime: whole.StartTime.Add(3 * time.Second), RunTime: 27 * time.Second,
			SpecEvents: types.SpecEvents{ended(types.NodeTypeBeforeAll, 20), ended(types.NodeTypeIt, 2), ended(types.NodeTypeAfterAll, 5)},
		}, whole)
		NewWithT(t).Expect([]float64{result.Start, result.Seconds, result.Deployment}).To(Equal(want), label)
	}
}
