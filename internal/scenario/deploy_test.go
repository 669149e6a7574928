package scenario

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

func TestAScopeThatOnlyTheStandInAllowsIsAChange(t *testing.T) {
	g := NewWithT(t)
	s, err := format.Load("../../examples/parcels/parcels.scenario.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(allowedByStandIn(s, component.List{sandbox.StandIn})).To(ConsistOf(
		HavePrefix("Agent/desk is allowed maxReadScope: user"), HavePrefix("MemoryStore/customers is allowed maxReadScope: user")))
	g.Expect(allowedByStandIn(s, component.List{{Name: component.Operator, Version: "0.8.0", Real: true}})).To(BeEmpty())
}
