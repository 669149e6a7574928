package main

import (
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
