package selection

import (
	"testing"

	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
)

func TestACaseForOneKindOfRunIsFilteredInTheOther(t *testing.T) {
	g := NewWithT(t)
	for _, live := range []bool{false, true} {
		var config types.SuiteConfig
		plan := Plan{Declared: true, Traits: Traits{Live: live}}
		plan.Labels = "billing || privacy"
		g.Expect(plan.Configure(&config)).To(Succeed())
		runs := types.MustParseLabelFilter(config.LabelFilter)
		g.Expect(runs([]string{declaredLabel, "billing"})).To(BeTrue())
		g.Expect(runs([]string{declaredLabel, "billing", OnlyLive})).To(Equal(live))
		g.Expect(runs([]string{declaredLabel, "billing", OnlyScripted})).To(Equal(!live))
	}
}
