package manifest

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
)

func TestASignatureGivesItsParametersAndPlainDefaults(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Parameters(`amount: int, card: str = "a, b", tags: list[str] = [], vip=False, n: float = -1.5`)).To(Equal(
		map[string]any{"amount": nil, "card": "a, b", "tags": nil, "vip": false, "n": json.Number("-1.5")}))
	g.Expect(Parameters("a, **more")).To(BeNil())
}
