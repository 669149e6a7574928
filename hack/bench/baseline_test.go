package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestARatioNeedsAFigureOfTheBaseline(t *testing.T) {
	g := NewWithT(t)
	seconds := map[string]float64{"smoke": 30, "baseline_smoke": 120, "suite": 6, "baseline_suite": 3}
	pods := map[string]int{"smoke": 10, "baseline_smoke": 20, "suite": 0, "baseline_suite": 0}
	g.Expect(overBaseline(seconds, pods)).To(Equal(map[string]float64{"smoke": 0.25, "smoke_pods": 0.5, "suite": 2}))
	g.Expect(overBaseline(map[string]float64{"smoke": 30}, map[string]int{"smoke": 10})).To(BeEmpty())
}

func TestOnlySpecsThatBothBuildsHaveAreTimed(t *testing.T) {
	NewWithT(t).Expect(skipping([]string{"old", "new (1)"}, []string{"gone", "old"})).To(Equal([]string{`--skip=new \(1\)$`}))
}

func TestARedRunLosesOnlyItsOwnFigure(t *testing.T) {
	g := NewWithT(t)
	b := bench{dir: filepath.Join(t.TempDir(), "bench"), results: results{Seconds: map[string]float64{"smoke": 10, "baseline_smoke": 20, "baseline_suite": 9}}}
	b.try(b.time("suite", func() error { return errors.New("RED") }))
	g.Expect(b.publishSideBySide()).To(MatchError("suite: RED"))
	g.Expect(os.ReadFile(b.dir + ".json")).To(MatchJSON(
		`{"seconds": {"smoke": 10, "baseline_smoke": 20, "baseline_suite": 9}, "pods": null, "over_baseline": {"smoke": 0.5}, "processes": 0}`))
}
