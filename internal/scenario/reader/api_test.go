package reader

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestAWrongPathIsToldFromARouteWithNoEntry(t *testing.T) {
	g, routes := NewWithT(t), []string{"GET /v1/rates"}
	g.Expect(whyUnanswered(Event{Name: "GET /v2/rates"}, routes)).To(ContainSubstring("no route"))
	g.Expect(whyUnanswered(Event{Name: "GET /v1/rates?to=FI"}, routes)).To(ContainSubstring("no entry left"))
}
