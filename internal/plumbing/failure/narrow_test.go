package failure

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

func TestNoFailureShowsAFormatInPlaceOfItsText(t *testing.T) {
	for want, matcher := range map[string]OmegaMatcher{
		`to match regexp "tea\\s"`:           MatchRegexp(`%s\s`, "tea"),
		`to have prefix "tea:"`:              HavePrefix("%s:", "tea"),
		`to have suffix "2 cups"`:            HaveSuffix("%d cups", 2),
		`text that contains "100%s"`:         ContainSubstring("100%s"),
		`exactly [to have prefix "tea:"]`:    HaveExactElements(HavePrefix("%s:", "tea")),
		`to have prefix "x-tea" = "is here"`: HaveKeyWithValue(HavePrefix("x-%s", "tea"), "is here"),
	} {
		NewWithT(t).Expect(Of("coffee", matcher, false).Expected).To(Equal(want))
	}
	NewWithT(t).Expect(described([]any{"?q=a%20b"})).To(Equal("?q=a%20b"))
}

func TestTwoLongValuesAreNarrowedToWhereTheyDiffer(t *testing.T) {
	type turn struct {
		Role  string
		Words map[string]any
	}
	long := func(role string, words map[string]any) []turn {
		return append(slices.Repeat([]turn{{"user", map[string]any{"text": "Hello"}}}, 9), turn{role, words})
	}
	base, text := long("agent", nil), strings.Repeat("ä", 3000)
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprint("tool-", i))
	}
	same := func(value any) any { return value }

	for _, c := range []struct {
		actual                     any
		matcher                    OmegaMatcher
		object, expected, observed string
	}{
		{long("tool", nil), Equal(base), "[9].Role", "agent", "tool"},
		{long("x", map[string]any{"a": 1}), Equal(long("x", map[string]any{"a": 1, "b": []int{2}})), "[9].Words.b", "[2]", "<absent>"},
		{names[:29], Equal(names), "[29]", "tool-29, in a list of 30", "<absent>, in a list of 29"},
		{names, HaveExactElements(names[1:]), "[0]", "tool-1, in a list of 29", "tool-0, in a list of 30"},
		{names[1:], ConsistOf(names), "the items beside the 29 that fit", `in any order ["tool-0"]`, "[]"},
		{long("tool", nil), ConsistOf(base), "the items beside the 9 that fit", "{Role:agent Words:map[]}", "{Role:tool Words:map[]}"},
		{long("tool", nil), WithTransform(same, Equal(base)), "[9].Role", "agent", "tool"},
		{
			"Result: " + text[:200], ContainSubstring(text), "",
			`3000 characters, with "` + text[:180] + `" from character 70 on`, `100 characters, with "` + text[:60] + `" from character 70 on`,
		},
		{
			turn{Role: text[:200]}, HaveField("Role", text), "Role",
			`3000 characters, with "` + text[:180] + `" from character 70 on`, `100 characters, with "` + text[:60] + `" from character 70 on`,
		},
	} {
		got := Of(c.actual, c.matcher, false)
		NewWithT(t).Expect(got).To(Equal(Failure{Object: c.object, Expected: c.expected, Observed: c.observed, Narrowed: true}))
	}
}

func TestANarrowedFailureKeepsItsDescriptionAndLosesGomegasMessage(t *testing.T) {
	var got string
	var o *Observer
	o = Observe(NewGomega(func(message string, _ ...int) {
		f, _ := o.Failure()
		got = f.Worded(message)
	}))
	many := slices.Repeat([]string{"word"}, 50)

	o.Consistently(many).Should(Equal(append([]string{"other"}, many[1:]...)), "the words")
	NewWithT(t).Expect(got).To(MatchRegexp(`^Failed after \S+\n\[0\] of the words\nexpected: other\nobserved: word$`))
}

func TestAnExcerptShowsTheDifferenceAndNoPartOfASecret(t *testing.T) {
	const secret = "made-up-QQQQQQQQQQQQQQQQQQQQQQQQ"
	redact.Add(secret)
	property.Check(t, func(t *rapid.T) {
		gap := strings.Repeat("é ", rapid.IntRange(1, 60).Draw(t, "gap"))
		around := func(middle string) string { return strings.Repeat("a ", 100) + secret + gap + middle + gap + secret }

		f, narrowed := Difference(around("X"), around("Y"))
		NewWithT(t).Expect(narrowed).To(BeTrue())
		NewWithT(t).Expect(f.Observed).To(And(ContainSubstring("X"), Not(ContainSubstring("Q")), Not(ContainSubstring("made"))))
	})
}
