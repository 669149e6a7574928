package known

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/property"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

const sample = `failures:
  - spec: An Agent works
    component: agent
    versions: ">=0.4.0 <0.9.0"
    reason: It does not.
    failure: got 1 to equal \d
`

func agentAt(version string) component.List {
	return component.List{{Name: component.Agent, Version: version}}
}

func TestAListReadsTheSameFromAnyEditor(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		NewWithT(r).Expect(parse("list.yaml", []byte(property.AsSavedByAnEditor(r, sample)))).To(HaveExactElements(And(
			HaveField("Spec", "An Agent works"), HaveField("Versions", ">=0.4.0 <0.9.0"),
			HaveField("Reason", "It does not."), HaveField("Expected", `got 1 to equal \d`),
		)))
	})
}

func TestABadListIsRefusedWithItsFileAndLine(t *testing.T) {
	for _, mistake := range [][3]string{
		{"reason:", "reasons:", `list.yaml:5: unknown key "reasons"`},
		{"It does not.", "It: does not.", "list.yaml:5: mapping values are not allowed in this context; put one plain space"},
		{"It does not.", "", "list.yaml:2: an entry needs"},
		{"agent", "agnet", `list.yaml:2: "agnet" is no component`},
		{">=0.4.0 <0.9.0", "newest", `list.yaml:2: versions "newest" is no range`},
		{`\d`, "(", "list.yaml:2: failure is no regular expression"},
	} {
		_, err := parse("list.yaml", []byte(strings.Replace(sample, mistake[0], mistake[1], 1)))
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(mistake[2])))
	}
}

func TestAnEntryCoversItsVersionsAndItsFailureOnly(t *testing.T) {
	g := NewWithT(t)
	list, err := parse("list.yaml", []byte(sample))
	g.Expect(err).NotTo(HaveOccurred())

	for version, entries := range map[string]int{"0.4.0-dev": 1, "0.8.4": 1, "0.8.5.dev0": 1, "0.3.9": 0, "0.9.0": 0, "stand-in": 0, component.Unknown: 0} {
		g.Expect(list.For("An Agent works", agentAt(version))).To(HaveLen(entries), version)
	}
	g.Expect(list.For("An Agent works well", agentAt("0.8.4"))).To(BeEmpty())
	for message, explained := range map[string]bool{"got 1\n   to equal 2": true, "got 3 to equal 2": false} {
		_, found := list.Explaining(message)
		g.Expect(found).To(Equal(explained), message)
	}
}
