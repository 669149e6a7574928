package matchers

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/format"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

func TestAMatcherInsideAnotherReadsAsWords(t *testing.T) {
	defer format.UnregisterCustomFormatter(format.RegisterCustomFormatter(failure.InWords))
	var message string
	NewGomega(func(text string, _ ...int) { message = text }).Expect([]gateway.Task{}).To(HaveExactElements(And(
		BeInState("completed"), HaveField("Metadata", HaveKeyWithValue("delegation", true)), HaveField("Output", ContainSubstring("sheep")),
	)))

	NewWithT(t).Expect(message).To(ContainSubstring(`to be completed, and Metadata: delegation = true, and Output: text that contains "sheep"`))
}
