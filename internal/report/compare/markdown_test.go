package compare

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// reviewWith has a text in every place that a run fills.
func reviewWith(text string) Review {
	spec := func(verdict report.Verdict, more string) report.Spec {
		return report.Spec{
			Text: text, Verdict: verdict, Failure: &failure.Failure{Cause: text}, Costs: []report.Cost{{Name: text}},
			Calls: []report.Call{{Agent: text, Tool: text + more}}, Lock: &report.Lock{Path: text, Text: text + more},
		}
	}
	after := runOf(spec(report.Failed, "more"))
	after.Problem = text
	return Runs(runOf(spec(report.Passed, "")), after, Options{})
}

var code = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)

func outsideCode(g *WithT, markdown string) string {
	var html strings.Builder
	g.Expect(goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(markdown), &html)).To(Succeed())
	return code.ReplaceAllString(html.String(), "<code/>")
}

func TestNoTextFromARunLeavesItsCode(t *testing.T) {
	plain := outsideCode(NewWithT(t), reviewWith("plain").Markdown())
	NewWithT(t).Expect(strings.Count(plain, "<code/>")).To(Equal(8))
	pieces := rapid.SampledFrom([]string{
		"`", "```", "~~~", "\n", "\r", " ", "\\", "|", "# ", "<img src=x>", "</code>", "[a](b)", "@team", "\x1b[2J", "www.a.example",
	})
	property.Check(t, func(t *rapid.T) {
		r := reviewWith(strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "text"), ""))
		g := NewWithT(t)
		g.Expect(outsideCode(g, r.Markdown())).To(Equal(plain))
		g.Expect(r.Console()).NotTo(ContainSubstring("\x1b"))
	})
}

func TestALongReviewFitsInACommentAndCountsWhatItLeavesOut(t *testing.T) {
	r := Review{Regressions: []Change{{Text: "guards"}}}
	for i := range 10 {
		r.Calls = append(r.Calls, Diff{Name: fmt.Sprint("case ", i), Text: strings.Repeat("+a call\n", 4000)})
	}
	g, markdown := NewWithT(t), r.Markdown()
	g.Expect(len(markdown)).To(BeNumerically("<", 65536))
	g.Expect(markdown).To(And(ContainSubstring("guards"), ContainSubstring("case 1"), ContainSubstring("did not fit here: 8.")))
}
