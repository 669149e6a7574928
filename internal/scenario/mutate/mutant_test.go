package mutate

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/python"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const scenarioText = `version: 1
name: Shop
manifests: [app.yaml]
skip: [ModelAPI/llm]
cases:
- name: pays
  turns:
  - to: desk
    user: Pay.
    model: {desk: [{call: {tool: pay, args: {order: 7}}}, {say: Paid.}]}
    expect:
      answer: Paid.
`

func load(t *testing.T, text string) *format.Scenario {
	s, err := format.Parse("testdata/a.scenario.yaml", []byte(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), text)
	return s
}

func oneChange([]string) ([][]python.ToolChange, error) {
	return [][]python.ToolChange{{{Tool: "pay", Line: 2, Change: "its result", Text: "changed"}}}, nil
}

func mutants(live bool, scenarios ...*format.Scenario) []*mutant {
	all, _ := mutantsOf(scenarios, live, oneChange)
	return all
}

func named(t *testing.T, words string) *mutant {
	var found *mutant
	NewWithT(t).Expect(mutants(true, load(t, scenarioText))).To(ContainElement(HaveField("String()", ContainSubstring(words)), &found))
	return found
}

func placed(all []*mutant) (lines []string) {
	for _, m := range all {
		file, line := m.locate()
		lines = append(lines, fmt.Sprintf("%s:%d %s", file[strings.LastIndex(file, "/")+1:], line, m))
	}
	return lines
}

func TestEachMutantHasItsFileAndLine(t *testing.T) {
	g := NewWithT(t)
	g.Expect(placed(mutants(true, load(t, scenarioText)))).To(ConsistOf(
		"app.yaml:32 MCPServer/till changes in pay: its result",
		"app.yaml:7 Agent/desk loses the server till",
		"app.yaml:8 Agent/desk loses the peer clerk",
		"app.yaml:13 Agent/desk has reasoningLoopMaxSteps 1 in place of 3",
		"app.yaml:13 Agent/desk has reasoningLoopMaxSteps 20 in place of 3",
		`app.yaml:11 Agent/desk loses the sentence "Be kind."`,
		`app.yaml:11 Agent/desk loses the sentence "Never pay 1.5 times!"`,
		`app.yaml:12 Agent/desk loses the sentence "Ask the clerk first"`,
		"app.yaml:18 Agent/clerk gains the server till",
		"app.yaml:21 Agent/clerk gains the peer desk",
		"app.yaml:23 Agent/clerk has autonomous.intervalSeconds 360 in place of 3600",
	))
	g.Expect(placed(mutants(false, load(t, strings.Replace(scenarioText, "[app.yaml]", "[.]", 1))))).To(And(
		ContainElement("app.yaml:32 MCPServer/till changes in pay: its result"),
		ContainElements("app.yaml:7 Agent/desk loses the server till", "app.yaml:17 Agent/clerk gains the server till"),
		Not(ContainElement(ContainSubstring("sentence"))),
	))
}

func TestAMutantChangesOnlyItsFieldInACopy(t *testing.T) {
	g, m := NewWithT(t), named(t, "gains the peer desk")
	before := format.JSON(m.object.Object)
	g.Expect(m.in(m.scenarios[0])).To(Equal(strings.Replace(before, `"agentNetwork":null`, `"agentNetwork":{"access":["desk"]}`, 1)))
	g.Expect(format.JSON(m.object.Object)).To(Equal(before))
}

func TestScenariosShareTheMutantsOfTheSameObjects(t *testing.T) {
	stubbed := load(t, scenarioText+"stubs: {till: {pay: {returns: paid}}}\n")
	for _, m := range mutants(false, load(t, scenarioText), stubbed) {
		NewWithT(t).Expect(m.scenarios).To(HaveLen(map[bool]int{true: 1, false: 2}[m.kind == ofCode]), m.String())
	}
}

func TestADrawFollowsItsSeedAndBeginsWithEachKind(t *testing.T) {
	g, all := NewWithT(t), mutants(true, load(t, scenarioText))
	g.Expect(placed(draw(all, 1))).To(And(Equal(placed(draw(all, 1))), Not(Equal(placed(draw(all, 2)))), ConsistOf(placed(all))))
	var kinds []kind
	for _, m := range draw(all, 1)[:5] {
		kinds = append(kinds, m.kind)
	}
	g.Expect(kinds).To(ConsistOf(ofServer, ofPeer, ofLimit, ofCode, ofInstruction))
}

func paid(result string) report.Run {
	call := report.Call{Agent: "desk", Tool: "pay", Args: []byte(`{"order":7}`), Result: result}
	return report.Run{Specs: []report.Spec{{Text: "Shop pays", Location: "a:6", Verdict: report.Passed, Calls: []report.Call{call}}}}
}

func TestEachSuggestionLoadsWhereItSaysItGoes(t *testing.T) {
	offered := map[string]map[string][]string{"testdata/a.scenario.yaml": {"desk": {"pay", "delegate_to_clerk"}}}
	b := baseline{first: paid("paid 7"), second: paid("paid 7"), offered: offered}
	for words, wanted := range map[string]string{
		"desk loses the peer":  "in the turn at testdata/a.scenario.yaml:8\noffers: {desk: {tools: [pay], peers: [clerk]}}",
		"clerk gains the peer": "expect: {offers: {clerk: {tools: [], peers: []}}}",
		"Be kind":              `prompts: {desk: {contains: "Be kind."}}`,
		"changes in pay":       `steps: [{tool: pay, args: {"order":7}, result: "paid 7"}]`,
		"Steps 1 in":           strings.Repeat(`{call: {tool: pay, args: {"order":7}}}, `, 2) + "{say: Done.}]",
		"Steps 20 in":          "expect: {fails: true}",
		"intervalSeconds":      "lock: agents.lock.yaml",
	} {
		suggestion := b.suggest(named(t, words), paid("something else"))
		NewWithT(t).Expect(suggestion).To(ContainSubstring(wanted))
		if strings.HasPrefix(suggestion, "# under expect") {
			suggestion = strings.ReplaceAll(suggestion, "\n", "\n      ")
		}
		load(t, scenarioText+suggestion)
	}
}

func TestAResultThatChangesByItselfIsNotSuggested(t *testing.T) {
	b := baseline{first: paid("paid at 10:01"), second: paid("paid at 10:02")}
	NewWithT(t).Expect(b.suggest(named(t, "changes in pay"), paid("paid at 10:03"))).To(ContainSubstring("call: {server: till, tool: pay, args: {order: …}}"))
}

func TestADroppedHeaderIsExpectedOfTheToolsRequest(t *testing.T) {
	m, run := named(t, "changes in pay"), paid("paid 7")
	m.words = "changes in pay: the entry 'Idempotency-Key' is dropped"
	run.Specs[0].Calls = append(run.Specs[0].Calls, report.Call{Agent: "desk", HTTP: "bank", Request: "POST /pay"})
	NewWithT(t).Expect(baseline{first: run, second: run}.suggest(m, run)).To(HaveSuffix("steps: [{http: bank, headers: {Idempotency-Key: {matches: .+}}}]"))
}
