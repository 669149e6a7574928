package selection

import (
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func TestAFocusIsOnePrintableLineForAnyText(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		text := rapid.String().Draw(t, "text") + rapid.SampledFrom([]string{"", "\n", "\r\n", "\t", "\u2028"}).Draw(t, "end")
		focus := Focus(text)
		g.Expect(focus).NotTo(MatchRegexp(`[\pC\x{2028}]`))
		g.Expect(Description + " " + text).To(MatchRegexp("%s", focus))
		g.Expect(Description + " " + text + "\n").NotTo(MatchRegexp("%s", focus))
	})
}
