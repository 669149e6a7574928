package scenario

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
)

func TestASavedChatExpectsTheResultsAndTheAnswerThatItSaw(t *testing.T) {
	g := NewWithT(t)
	seeing := func(result, answer string) checker.Trace {
		return checker.Trace{Answer: answer, Steps: []checker.Step{{Call: report.Call{Agent: "shop", Tool: "price", Result: result}}}}
	}
	saved := asExpected(format.Turn{To: "shop", User: "How much?"}, runner.Turn{Trace: seeing("3", "It is 3.")})
	findingOn := func(trace checker.Trace) any { return checker.Checker{}.Turn(t.Context(), saved, trace).Finding }
	g.Expect(findingOn(seeing("3", "It is 3."))).To(BeNil())
	g.Expect(findingOn(seeing("4", "It is 3."))).To(HaveField("Cause", ContainSubstring("step 1 did not happen")))
	g.Expect(findingOn(seeing("3", "It is 4."))).To(HaveField("Cause", "the answer differs"))
}
