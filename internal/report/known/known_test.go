package known

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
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
		NewWithT(r).Expect(parse("list.yaml", []byte(property.AsSavedByAnEditor(r, sample)), nil)).To(HaveExactElements(And(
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
		_, _, err := parse("list.yaml", []byte(strings.Replace(sample, mistake[0], mistake[1], 1)), nil)
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(mistake[2])))
	}
}

func TestAnEntryCoversItsVersionsAndItsFailureOnly(t *testing.T) {
	g := NewWithT(t)
	list, _, err := parse("list.yaml", []byte(sample), nil)
	g.Expect(err).NotTo(HaveOccurred())

	for version, entries := range map[string]int{"0.4.0-dev": 1, "0.8.4": 1, "0.8.5.dev0": 1, "0.3.9": 0, "0.9.0": 0, "stand-in": 0, component.Unknown: 0} {
		g.Expect(list.For("An Agent works", agentAt(version))).To(HaveLen(entries), version)
	}
	g.Expect(list.For("An Agent works well", agentAt("0.8.4"))).To(BeEmpty())
	for message, explained := range map[string]bool{"got 1\n   to equal 2": true, "got 3 to equal 2": false} {
		_, found := list.Expecting(failure.Failure{Message: message})
		g.Expect(found).To(Equal(explained), message)
	}
}

func TestAnObservedPatternIgnoresWhatWasExpected(t *testing.T) {
	list, _, err := parse("list.yaml", []byte(strings.Replace(sample, `failure: got 1 to equal \d`, "observed: ^1$", 1)), nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for seen, want := range map[failure.Failure]bool{{Observed: "1", Expected: "2"}: true, {Message: "1", Observed: "2", Expected: "1"}: false} {
		_, found := list.Expecting(seen)
		NewWithT(t).Expect(found).To(Equal(want), "%+v", seen)
	}
}

func TestOnlyAFaultThatNobodyHasSeenFixedIsUnsettledOnALaterBuild(t *testing.T) {
	newest := component.Newest(component.Agent)
	for _, c := range []struct {
		versions, target string
		unsettled        int
	}{
		{"<=" + newest, "99.0.0-dev", 1}, {"<=" + newest, component.Unknown, 1}, {"<=99.0.0", "99.0.1", 1}, {newest, "99.0.0", 1},
		{"<=" + newest, newest, 0}, {"<=" + newest, "stand-in", 0}, {newest, "0.8.3", 0}, {"*", "99.0.0", 0},
		{"<0.5.0", "99.0.0-dev", 0}, {"<=0.8.3", "99.0.0", 0}, {"<99.0.0", "99.0.0", 0}, {"<0.5.0", component.Unknown, 0},
	} {
		list, _, err := parse("list.yaml", []byte(strings.Replace(sample, ">=0.4.0 <0.9.0", c.versions, 1)), nil)
		NewWithT(t).Expect(list.Unsettled("An Agent works", agentAt(c.target)), err).To(HaveLen(c.unsettled), "%v", c)
	}
}

func TestAUsersListNarrowsOrWithdrawsABuiltInEntry(t *testing.T) {
	g := NewWithT(t)
	own := func(text string) (List, []string, error) {
		base, _, _ := parse("built-in", []byte(strings.Replace(sample, ">=0.4.0 <0.9.0", "*", 1)), nil)
		return parse("own.yaml", []byte(text), base)
	}
	for text, want := range map[string][]int{
		"withdrawn: [{spec: An Agent works}]":                      {0, 0, 0},
		`withdrawn: [{spec: An Agent works, versions: ">=0.8.5"}]`: {1, 0, 1},
	} {
		list, _, err := own(text)
		for i, version := range []string{"0.8.4", "0.8.5-dev", component.Unknown} {
			g.Expect(list.For("An Agent works", agentAt(version)), err).To(HaveLen(want[i]), "%s at %s", text, version)
		}
	}
	list, warnings, err := own("withdrawn: [{spec: An Agent walks}]")
	g.Expect(list, err).To(HaveLen(1))
	g.Expect(warnings).To(HaveExactElements(HavePrefix(`own.yaml:1: the built-in list has no entry for "An Agent walks"`)))
}

func TestReadingALongListCostsNoMoreForEachEntry(t *testing.T) {
	allocations := func(entries int) float64 {
		text := []byte("failures:\n" + strings.Repeat(strings.TrimPrefix(sample, "failures:\n"), entries))
		return testing.AllocsPerRun(1, func() { NewWithT(t).Expect(parse("list.yaml", text, nil)).To(HaveLen(entries)) })
	}
	NewWithT(t).Expect(allocations(1000)).To(BeNumerically("<", 11*allocations(100)))
}
