package selection

import (
	"testing"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// These stand for the program's own specs. They are only ever listed.
var _ = ginkgo.Describe("Tools", ginkgo.Ordered, ginkgo.Label("mcp"), func() {
	ginkgo.It("add", func() {})
	ginkgo.It("wait", ginkgo.Label(Slow), func() {})
	ginkgo.It("greet", ginkgo.Label(report.Pinned), func() {})
})

var _ = ginkgo.Describe("Chats", ginkgo.Label("core"), func() {
	ginkgo.It("answer", func() {})
	ginkgo.It("stream", func() {})
})

func choose(p Plan) (Selection, error) {
	config := types.NewDefaultSuiteConfig()
	if err := p.Configure(&config); err != nil {
		return Selection{}, err
	}
	return p.Choose(config)
}

func by(chosen report.Selection) Plan { return Plan{Choice: Choice{Selection: chosen}} }

func TestFiltersChooseSpecs(t *testing.T) {
	for name, c := range map[string]struct {
		by   report.Selection
		want []string
	}{
		"by default":                   {report.Selection{}, []string{"Chats answer", "Chats stream", "Tools add"}},
		"a label":                      {report.Selection{Labels: "mcp"}, []string{"Tools add"}},
		"an alternative":               {report.Selection{Labels: "mcp || core"}, []string{"Chats answer", "Chats stream", "Tools add"}},
		"a label on request":           {report.Selection{Labels: "SLOW"}, []string{"Tools wait"}},
		"a focus, also on request":     {report.Selection{Focus: []string{"Tools"}}, []string{"Tools add", "Tools greet", "Tools wait"}},
		"a skip":                       {report.Selection{Skip: []string{"Chats"}}, []string{"Tools add"}},
		"the last run's red":           {report.Selection{Only: []string{"Tools wait"}}, []string{"Tools wait"}},
		"those, narrowed by the focus": {report.Selection{Only: []string{"Tools add", "Chats answer"}, Focus: []string{"Chats"}}, []string{"Chats answer"}},
	} {
		chosen, err := choose(by(c.by))
		NewWithT(t).Expect(chosen.Texts(), err).To(Equal(c.want), name)
	}
}

func TestAChoiceThatCannotRunIsRefusedWithItsCause(t *testing.T) {
	for cause, p := range map[string]Plan{
		"are regular expressions":   by(report.Selection{Focus: []string{"("}}),
		"is no filter":              by(report.Selection{Labels: "a &&"}),
		"the filters match no spec": by(report.Selection{Labels: "absent"}),
		"no spec has their text":    by(report.Selection{Only: []string{"Tools subtract"}}),
		"is not like 2/3":           {Choice: Choice{Shard: "4/3"}},
		"use fewer shards":          {Choice: Choice{Shard: "3/3"}},
	} {
		_, err := choose(p)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)))
	}
}

func TestAMisspeltLabelIsNamed(t *testing.T) {
	NewWithT(t).Expect(choose(by(report.Selection{Labels: "core || mpc"}))).To(HaveField("Warnings", []string{`no spec has the label "mpc"`}))
}

func TestAnOrderedContainerIsOneGroup(t *testing.T) {
	chosen, err := choose(by(report.Selection{Focus: []string{"."}}))
	NewWithT(t).Expect(chosen.Groups(), err).To(Equal(3))
}

func TestShardsHaveEachSpecOnce(t *testing.T) {
	g := NewWithT(t)
	for shard, want := range map[string][]string{"1/2": {"Chats answer", "Chats stream"}, "2/2": {"Tools add"}} {
		chosen, err := choose(Plan{Choice: Choice{Shard: shard}})
		g.Expect(chosen.Texts(), err).To(Equal(want), shard)
	}
	g.Expect(deal(map[string]float64{"a": 9, "b": 5, "c": 4, "d": 1}, 2)).To(Equal(map[string]int{"a": 1, "b": 2, "c": 2, "d": 1}))
}

func TestASourcesSpecsStandInPlaceOfTheProgramsOwn(t *testing.T) {
	g := NewWithT(t)
	t.Cleanup(func() { Declare(func() {}) })
	for _, text := range []string{"add", "refund"} { // as after an edit under --watch
		Declare(func() {
			ginkgo.Describe("Tools", func() { ginkgo.It(text, ginkgo.Label(Slow), func() {}) })
		})
		chosen, err := choose(Plan{Declared: true})
		g.Expect(chosen.Specs, err).To(HaveExactElements(And(
			HaveField("Text", "Tools "+text), HaveField("Container", "Tools"), HaveField("Labels", []string{Slow}), HaveField("Chosen", true),
		)))
		g.Expect(chosen.Warnings).To(BeEmpty())
	}
	Declare(func() {})
	g.Expect(choose(Plan{})).To(HaveField("Specs", HaveLen(5)))
}
