package checker

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

var (
	toolNames = []string{"a", "b"}
	integer   = fields{"properties": fields{"n": fields{"type": "integer"}}}
	offered   = []Tool{{Name: "a", Server: "s", Schema: integer}, {Name: "b", Server: "s", Schema: integer}}
	// numbers are two ids that a float cannot tell apart.
	numbers = []string{"1234567890123456789", "1234567890123456700"}
)

type (
	// A plainCall and a plainStep are what the plain model of the rules knows.
	plainCall struct {
		tool, n string
		failed  bool
	}
	plainStep struct {
		tool, n, end string
		times        int
	}
)

func (s plainStep) fits(c plainCall) bool {
	return s.tool == c.tool && (s.n == "" || s.n == c.n) && (s.end == "" || c.failed == (s.end == "error"))
}

// embeds tries every way to give each step a call of its own.
func embeds(steps []plainStep, calls []plainCall, ordered bool) bool {
	for i := 0; len(steps) > 0 && i < len(calls); i++ {
		rest := calls[i+1:]
		if !ordered {
			rest = slices.Concat(calls[:i], rest)
		}
		if steps[0].fits(calls[i]) && embeds(steps[1:], rest, ordered) {
			return true
		}
	}
	return len(steps) == 0
}

func plainVerdict(calls []plainCall, steps, never []plainStep, order string) bool {
	var wanted []plainStep
	for _, s := range steps {
		if count := len(slices.DeleteFunc(slices.Clone(calls), func(c plainCall) bool { return !s.fits(c) })); s.times >= 0 && count != s.times {
			return false
		} else if s.times < 0 || s.times > 0 && order == "" {
			wanted = append(wanted, s)
		} else {
			wanted = append(wanted, slices.Repeat([]plainStep{s}, s.times)...)
		}
	}
	for _, c := range calls {
		forbidden := slices.ContainsFunc(never, func(s plainStep) bool { return s.fits(c) })
		mayFail := slices.ContainsFunc(steps, func(s plainStep) bool { return s.end == "error" && s.fits(c) })
		if forbidden || c.failed && !mayFail {
			return false
		}
	}
	return embeds(wanted, calls, order != "any") && (order != "exact" && len(steps) > 0 || len(wanted) == len(calls))
}

func drawSteps(t *rapid.T, label string, most, mostTimes int) (plain []plainStep, written []format.Step) {
	written = []format.Step{}
	for range rapid.IntRange(0, most).Draw(t, label) {
		s := plainStep{
			rapid.SampledFrom(toolNames).Draw(t, "tool"), rapid.SampledFrom(append(numbers, "", "")).Draw(t, "n"),
			rapid.SampledFrom([]string{"", "", "result", "error"}).Draw(t, "end"), max(-1, rapid.IntRange(-4, mostTimes).Draw(t, "times")),
		}
		step := format.Step{Tool: s.tool}
		if s.n != "" {
			step.Args = format.Wanted{"n": json.Number(s.n)}
		}
		if s.times >= 0 {
			step.Times = &s.times
		}
		switch s.end {
		case "result":
			step.Result = &format.Matcher{Text: "text"}
		case "error":
			step.Error = &format.Matcher{Text: "text"}
		}
		plain, written = append(plain, s), append(written, step)
	}
	return plain, written
}

func TestEachVerdictIsThatOfAPlainModelOfTheRules(t *testing.T) {
	verdicts := map[bool]int{}
	property.Check(t, func(t *rapid.T) {
		for range 30 {
			var calls []plainCall
			trace := Trace{Tools: offered}
			for range rapid.IntRange(0, 4).Draw(t, "calls") {
				c := plainCall{tool: rapid.SampledFrom(toolNames).Draw(t, "tool"), n: rapid.SampledFrom(numbers).Draw(t, "n")}
				c.failed = rapid.IntRange(0, 9).Draw(t, "fails") == 5
				args := `{"n": ` + c.n + `}`
				if rapid.Bool().Draw(t, "as a text") {
					args = `{"n": "` + c.n + `"}`
				}
				calls = append(calls, c)
				call := report.Call{Agent: "x", Tool: c.tool, Args: []byte(args), Result: "text", Failed: c.failed}
				trace.Steps = append(trace.Steps, Step{Call: call, Of: Tool{Name: c.tool, Schema: integer}})
			}
			turn := format.Turn{To: "x", User: "Go.", Expect: format.Expectation{Order: rapid.SampledFrom([]string{"", "any", "exact"}).Draw(t, "order")}}
			steps, written := drawSteps(t, "steps", 3, 2)
			never, forbidden := drawSteps(t, "never", 1, -1)
			turn.Expect.Steps, turn.Expect.Never = written, forbidden
			want, g := plainVerdict(calls, steps, never, turn.Expect.Order), NewWithT(t)
			verdicts[want]++
			g.Expect(Checker{}.Turn(context.Background(), turn, trace).Finding == nil).To(Equal(want), "%v %v %v", calls, steps, never)

			// Hiding a call never turns red into a pass that says nothing.
			if !want && len(calls) > 0 && !calls[0].failed {
				trace.Steps, trace.Gaps = trace.Steps[1:], []Gap{{Why: "hidden"}}
				g.Expect(Checker{}.Turn(context.Background(), turn, trace).Finding).To(HaveOccurred(), "%v %v %v", calls, steps, never)
			}
		}
	})
	NewWithT(t).Expect(min(verdicts[true], verdicts[false])).To(BeNumerically(">", 50))
}

// checked gives the verdict on a chat with these expectations.
func checked(t *testing.T, checker Checker, expect string, trace Trace) Verdict {
	turn := format.Turn{To: "x", User: "Go."}
	NewWithT(t).Expect(yaml.Unmarshal([]byte(expect), &turn.Expect)).To(Succeed())
	checker.Limits = timeouts.Limits{Call: time.Minute, Model: time.Minute}
	return checker.Turn(t.Context(), turn, trace)
}

func TestWhatWasNotSeenIsRedUnlessThatIsAllowed(t *testing.T) {
	mute := []Step{{Call: report.Call{Tool: "a", Failed: true}, Outcome: Lost}}
	for expect, trace := range map[string]Trace{
		"never: [{tool: a}]":                         {Tools: offered, Gaps: []Gap{{Server: "s", Why: "hidden"}}},
		"never: [{tool: c}]":                         {Tools: offered, Unlisted: "hidden"},
		"steps: [{tool: a, error: any text}]":        {Steps: mute},
		"steps: []":                                  {Gaps: []Gap{{Agent: "x", Why: "hidden"}}},
		"prompts: {x: {not: secret}}":                {Unheard: map[string]string{"x": "hidden"}},
		"answer: {not: {judge: It is rude.}}":        {},
		"answer: {command: [no-such-program]}":       {},
		"answer: {any: [other, {judge: Good.}]}":     {},
		"answer: {not: {command: [sh, -c, exit 2]}}": {},
		"tokens: 5": {},
	} {
		g := NewWithT(t)
		g.Expect(checked(t, Checker{Live: true}, expect, trace).Finding).To(HaveField("Cause", ContainSubstring("could not be seen")), expect)
		allowed := checked(t, Checker{Live: true, AllowUnchecked: true}, expect, trace)
		g.Expect(allowed).To(And(HaveField("Finding", BeNil()), HaveField("Unchecked", HaveLen(1))), expect)
	}
}

func TestALongTextThatDiffersIsADiff(t *testing.T) {
	text := strings.Repeat("The same. ", 20)
	verdict := checked(t, Checker{}, "answer: "+text+"One. The end.", Trace{Answer: text + "Two. The end."})
	NewWithT(t).Expect(verdict.Finding.Observed).To(ContainSubstring("\n-One. \n+Two. \n"))
}
