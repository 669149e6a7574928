package selection

import (
	"fmt"
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
)

func TestTheFirstSpecsStartBeforeEvenThoseWithAPriority(t *testing.T) {
	Declare(func() {
		for _, name := range []string{"Early", "Team", "Loose"} {
			ginkgo.Describe(name, map[string][]any{"Early": {ginkgo.SpecPriority(2)}, "Team": {ginkgo.Ordered}}[name], func() {
				ginkgo.It("one", func() {})
				ginkgo.DescribeTable("in a table", func() {}, ginkgo.Entry("two"), ginkgo.Entry("three"))
			})
		}
	})
	defer Declare(func() {})
	plan, config := Plan{Declared: true, First: []string{"Team in a table two", "Loose in a table three", "one that is gone"}}, types.NewDefaultSuiteConfig()
	plan.Order(&config)
	for seed := range int64(10) {
		config.RandomSeed = seed
		var order []string
		for _, spec := range plan.SpecsIn(ginkgo.PreviewSpecs(Description, config)) {
			order = append(order, spec.FullText())
		}
		NewWithT(t).Expect(order[:4]).To(ConsistOf("Team one", "Team in a table two", "Team in a table three", "Loose in a table three"), fmt.Sprint(seed))
	}
}
