package evidence

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/support/trace"
)

func TestAFailureSplitsIntoExpectedAndObserved(t *testing.T) {
	var message string
	failing := NewGomega(func(text string, _ ...int) { message = text })
	for want, fail := range map[[2]string]func(){
		{"to equal\n2", "1"}:                                             func() { failing.Expect(1).To(Equal(2)) },
		{"not to be empty", "[]\n(the pods of x)"}:                       func() { failing.Expect([]string{}).NotTo(BeEmpty(), "the pods of x") },
		{"to equal\nsome", `""`}:                                         func() { failing.Expect("").To(Equal("some")) },
		{"to consist of\n[1]", "[1, 2]\n(the extra elements were\n[2])"}: func() { failing.Expect([]int{1, 2}).To(ConsistOf(1)) },
		{"no failure", "it just broke"}:                                  func() { message = "it just broke" },
		{"no error", "refused"}:                                          func() { message = "Unexpected error:\n    <*url.Error | 0xc0>: \n    refused\n    \noccurred" },
	} {
		fail()
		expected, observed := Split(message)
		NewWithT(t).Expect([2]string{expected, observed}).To(Equal(want))
	}
}

func TestAnExchangeNamesTheLayerThatAnswered(t *testing.T) {
	for exchange, want := range map[trace.Exchange]string{
		{Path: "/ns/agent/a/health", Status: 500}: Agent, {Path: "/ns/mcp/a/mcp", Status: 200}: Tool, {Path: "/ns/modelapi/a/v1", Status: 400}: Model,
		{Path: "/ns/agent/a/health", Status: 503}: Route, {Path: "/ns/agent/a/health", Status: 404}: Route, {Path: "/ns/agent/a/", Error: "refused"}: Route,
	} {
		NewWithT(t).Expect(LayerBehind(exchange)).To(Equal(want), "%v", exchange)
	}
}
