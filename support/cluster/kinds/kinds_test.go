package kinds

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestEachRowIsWholeAndFoundByItsNameAndItsRoute(t *testing.T) {
	g := NewWithT(t)
	for _, kind := range All {
		g.Expect([]any{kind.Route, kind.Container, kind.Health, kind.Healthy, kind.Layer}).NotTo(ContainElement(BeEmpty()), kind.Name)
		g.Expect(Named(kind.Name)).To(Equal(kind))
		g.Expect(Behind("/prefix/team/" + kind.Route + "/name/mcp")).To(Equal(kind))
	}
	g.Expect([]Kind{Named("Secret"), Behind("/absent"), Behind("/team/agent/name")}).To(HaveEach(BeZero()))
}
