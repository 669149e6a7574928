package verdict

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

const listedSpec = "The effects contract holds for the same request id sent twice"

func rulesFor(t *testing.T, agent string) Rules {
	list, _, err := known.Load("")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return Rules{Known: list, Components: component.List{
		{Name: component.Agent, Version: agent, Real: true}, {Name: component.Operator, Version: "stand-in"},
	}}
}

func result(text string, outcome report.Outcome, message string) Result {
	return Result{Spec: report.Spec{Text: text, Outcome: outcome, Failure: &failure.Failure{Message: message, Observed: message}}}
}

func TestEachOutcomeHasItsVerdict(t *testing.T) {
	for outcome, want := range map[report.Outcome]report.Verdict{
		"": report.Blocked, report.LeftOut: report.Filtered, report.Held: report.Passed, report.Broken: report.Failed, report.SetUpFailed: report.Blocked, report.CleanupFailed: report.Failed,
	} {
		NewWithT(t).Expect(rulesFor(t, "0.8.4").Spec(result("any", outcome, ""))).To(HaveField("Verdict", want))
	}
	NewWithT(t).Expect(Rules{}.Spec(Result{Spec: report.Spec{Outcome: report.Held}, Attempts: 2})).To(HaveField("Verdict", report.Failed))
}

func TestAKnownFailureMustFailAsListedUpToTheNewestKnownRelease(t *testing.T) {
	asListed, otherwise, passing := result(listedSpec, report.Broken, `{Effects:2 Receipts:2}`), result(listedSpec, report.Broken, "other"), result(listedSpec, report.Held, "")
	for version, mayPass := range map[string]bool{"0.8.4": false, "99.0.0-dev": true, component.Unknown: true} {
		g, rules := NewWithT(t), rulesFor(t, version)
		g.Expect(rules.Spec(asListed)).To(And(HaveField("Verdict", report.KnownFailure), HaveField("Component", component.Agent)), version)
		g.Expect(rules.Spec(otherwise).Verdict).To(Equal(report.Failed), version)
		g.Expect(rules.Spec(result(listedSpec, report.SetUpFailed, asListed.Failure.Message)).Verdict).To(Equal(report.Blocked), version)
		g.Expect([]bool{rules.Spec(passing).Mended, !rules.Spec(passing).Verdict.Red()}).To(HaveEach(mayPass), version)
	}
	NewWithT(t).Expect(rulesFor(t, "99.0.0").Run(report.Run{}, []Result{passing}).Console()).To(ContainSubstring("Known fault mended: " + listedSpec))
	NewWithT(t).Expect(rulesFor(t, "0.8.4").Run(report.Run{}, []Result{otherwise}).Console()).To(MatchRegexp(`hint: .*fails in a new way`))
}

func TestALocalBuildMayMendABuiltInFaultOfItsVersionButNotOneOfTheUsersList(t *testing.T) {
	g, rules, passing := NewWithT(t), rulesFor(t, "0.8.4"), result(listedSpec, report.Held, "")
	rules.Components[0].Local = true
	g.Expect(rules.Spec(passing)).To(And(HaveField("Verdict", report.Passed), HaveField("Mended", true)))
	g.Expect(rules.Spec(result(listedSpec, report.Broken, `{Effects:2 Receipts:2}`)).Verdict).To(Equal(report.KnownFailure))

	for i := range rules.Known {
		rules.Known[i].BuiltIn = false
	}
	g.Expect(rules.Spec(passing).Verdict).To(Equal(report.Failed))
}

func TestAMendedFaultComesWithTheLinesThatMakeItsReturnRed(t *testing.T) {
	for _, version := range []string{"99.0.0-dev", component.Unknown} {
		g, rules, own := NewWithT(t), rulesFor(t, version), filepath.Join(t.TempDir(), "own.yaml")
		console := rules.Run(report.Run{}, []Result{result(listedSpec, report.Held, "")}).Console()
		g.Expect(os.WriteFile(own, []byte(regexp.MustCompile(`(?m)^withdrawn:(\n .*)+`).FindString(console)), 0o600)).To(Succeed())
		var err error
		rules.Known, _, err = known.Load(own)
		g.Expect(rules.Spec(result(listedSpec, report.Broken, `{Effects:2 Receipts:2}`)), err).To(HaveField("Verdict", report.Failed), version)
	}
}

func TestACapabilityThatTheVersionHasIsRequired(t *testing.T) {
	g, results := NewWithT(t), []Result{result("plain", report.Held, ""), {Spec: report.Spec{Text: "task", Outcome: report.Lacking}, Lacks: capability.A2A}}
	g.Expect(rulesFor(t, "0.8.4").Run(report.Run{}, results).Console()).To(MatchRegexp(`(?s)agent 0.8.4 is known to have.*RED: 1 passed, 1 failed`))
	g.Expect(rulesFor(t, "0.3.0").Run(report.Run{}, results).Console()).To(And(ContainSubstring("GREEN"), Not(ContainSubstring("UNCHECKED"))))
	g.Expect(rulesFor(t, component.Unknown).Run(report.Run{}, results).Console()).To(MatchRegexp(`UNCHECKED: a2a, in 1 specs.*\n\nGREEN`))
}

func TestPassesOnAStandInAreCountedApart(t *testing.T) {
	about := func(text, part string) Result {
		return Result{Spec: report.Spec{Text: text, Labels: []string{AboutPrefix + part}, Outcome: report.Held}}
	}
	run := rulesFor(t, "0.8.4").Run(report.Run{}, []Result{about("a", component.Agent), about("b", component.Agent), about("c", component.Operator)})
	NewWithT(t).Expect(run.Console()).To(HaveSuffix("GREEN: 3 passed; of the passes, 2 tested real parts and 1 only a stand-in\n"))
}

func TestAMergeIsRedUnlessItsShardsAreWholeAndAlike(t *testing.T) {
	shard := func(name, agent string, first, second report.Outcome) report.Run {
		core, mcp := result("a", first, ""), result("b", second, "")
		core.Labels, mcp.Labels = []string{"core"}, []string{"mcp"}
		return rulesFor(t, agent).Run(report.Run{Shard: name, Selection: &report.Selection{}}, []Result{core, mcp})
	}
	g, one, two := NewWithT(t), shard("1/2", "0.8.4", report.Held, report.LeftOut), shard("2/2", "0.8.4", report.LeftOut, report.Held)
	g.Expect(Merge([]report.Run{two, one})).To(And(HaveField("Green()", true), HaveField("Counts()", "2 passed")))
	focused, idle := two, shard("2/2", "0.8.4", report.LeftOut, report.Lacking)
	focused.Selection = &report.Selection{Focus: []string{"b"}}
	g.Expect([]bool{idle.Green(), Merge([]report.Run{one, idle}).Green()}).To(Equal([]bool{false, true}), "a shard in which nothing could pass")
	for problem, runs := range map[string][]report.Run{
		"filters differ": {one, focused}, "no spec passed": {shard("1/2", "0.8.4", report.Lacking, report.LeftOut), idle},
		"shard 2/2 is missing": {one}, "more than once": {one, one, two}, "differ": {one, shard("2/2", "0.4.7", report.LeftOut, report.Held)},
		"shard mcp is missing": {shard("", "0.8.4", report.Held, report.LeftOut)}, "was killed": {one, two, report.Refused("it was killed")},
	} {
		g.Expect(Merge(runs).Problem).To(ContainSubstring(problem))
	}
}

func TestAnUnconfirmedSpecDoubtsItselfOnlyOnARealOperator(t *testing.T) {
	failed := result("any", report.Broken, "")
	failed.Labels = []string{AboutPrefix + component.Operator, Unconfirmed}
	for isReal, console := range map[bool]OmegaMatcher{true: MatchRegexp(`hint: .*fault may be its own.*send run.json`), false: Not(ContainSubstring("hint:"))} {
		rules := Rules{Components: component.List{{Name: component.Operator, Real: isReal}}}
		NewWithT(t).Expect(rules.Run(report.Run{}, []Result{failed}).Console()).To(console)
	}
}
