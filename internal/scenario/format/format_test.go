package format

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/docs"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
)

const everyKey, itsManifests = "format-1.scenario.yaml", "format-1-manifests.yaml"

const shop = `{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: llm}, spec: {mode: Proxy, proxyConfig: {models: [m]}}}
---
{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: tools}, spec: {runtime: python-string, params: "def cancel(order: int) -> str: return ''"}}
---
{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: unused}, spec: {runtime: python-string, params: "def erase() -> str: return ''"}}
---
{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: shop}, spec: {modelAPI: llm, model: m, mcpServers: [tools]}}
---
{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: billing}, spec: {modelAPI: llm, model: m}}
---
{apiVersion: batch/v1, kind: Job, metadata: {generateName: seed-}}
`

// loadChanged loads a copy of the stored scenario, with each file's text changed.
func loadChanged(g Gomega, dir string, change func(string) string) (*Scenario, error) {
	for _, name := range []string{everyKey, itsManifests} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		g.Expect(cmp.Or(err, os.WriteFile(filepath.Join(dir, name), []byte(change(string(text))), 0o600))).To(Succeed())
	}
	return Load(filepath.Join(dir, everyKey))
}

func stored(g Gomega) *Scenario {
	s, err := Load(filepath.Join("testdata", everyKey))
	g.Expect(err).NotTo(HaveOccurred())
	return s
}

// withTurn loads a scenario about the shop, with one turn at line 7.
func withTurn(t *testing.T, turn string) (*Scenario, error) {
	file := filepath.Join(t.TempDir(), "shop.yaml")
	NewWithT(t).Expect(os.WriteFile(file, []byte(shop), 0o600)).To(Succeed())
	text := "version: 1\nname: A\nmanifests: [shop.yaml]\ncases:\n  - name: b\n    turns:\n      - " + turn + "\n"
	return Parse(filepath.Join(filepath.Dir(file), "a.scenario.yaml"), []byte(text))
}

func TestAStoredScenarioOpensWhole(t *testing.T) {
	g := NewWithT(t)
	s := stored(g)
	g.Expect(s.Stubs).To(HaveShape(`{crm: {lookup: [{returns: '{"plan": "gold"}'}], erase: [{raises: not allowed}]}}`))
	g.Expect(s.Cases).To(HaveShape(`[
		{Name: a chat, Turns: [{To: boss, User: Refund order 7., Model: {clerk: [{Say: "7"}], boss: [
			{Call: [{Tool: lookup, Args: {since: "2026-01-02"}}]}, {Call: [{Tool: erase}, {Tool: lookup}]},
			{Delegate: {To: clerk, Task: Refund it.}}, {Say: "{{result}}"}]}}]},
		{Turns: [{Task: Tidy up., Budgets: {maxIterations: 1, maxToolCalls: 2, maxRuntimeSeconds: 30, intervalSeconds: 0.5},
			Expect: {State: completed}}, {Iteration: next}]}]`))
	e := s.Cases[0].Turns[0].Expect
	g.Expect(fmt.Sprint(e.Answer, e.Steps, e.Never, e.Prompts)).To(Equal(`"7" [boss calls lookup {"since":"2026-01-02"} -> text that contains "gold" ` +
		`any agent calls erase -> error: text that matches "^not" any agent delegates to clerk] [clerk calls erase] map[boss:"Refund order 7."]`))
	g.Expect([]any{s.Name, s.Skip, s.Objects.Names("Agent")}).To(Equal([]any{"Every key", []string{"ClusterRole/wide"}, []string{"boss", "clerk"}}))
}

func TestNeitherAnEditorNorPackingChangesAScenario(t *testing.T) {
	clean, dir := stored(NewWithT(t)), t.TempDir()
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		s, err := loadChanged(g, dir, func(text string) string { return property.AsSavedByAnEditor(t, text) })
		if g.Expect(err).NotTo(HaveOccurred()); rapid.Bool().Draw(t, "packed") {
			s.Packed.File = "/absent/a.scenario.yaml"
			s, err = s.Packed.Load()
		}
		g.Expect(JSON([]any{s.Cases, s.Stubs, s.Objects.Objects}), err).To(Equal(JSON([]any{clean.Cases, clean.Stubs, clean.Objects.Objects})))
	})
}

func TestAMistakeIsNamedWithItsLineAndTheNearestName(t *testing.T) {
	g := NewWithT(t)
	for _, c := range [][3]string{
		{"        expect:\n", "        Expect:\n", `:23: unknown key "Expect"; did you mean "expect"?`},
		{"        expect:\n", "        assert:\n", `:23: unknown key "assert". The choices are: as, budgets,`},
		{"cases:", "case:", `:10: unknown key "case"; did you mean "cases"?`},
		{"- to: boss\n        user", "- to: bos\n        user", `:13: the manifests have no Agent "bos"; did you mean "boss"?`},
		{"{delegate: clerk}", "{delegate: clark}", `:28: the manifests have no Agent "clark"; did you mean "clerk"?`},
		{"[format-1-manifests.yaml]", "[format-1-manifest.yaml]", `did you mean "format-1-manifests.yaml"?`},
		{"skip: [ClusterRole/wide]", "", ":4: ClusterRole/wide is cluster-scoped"},
		{"  crm:", "  cmr:", `:7: the manifests have no MCPServer "cmr"`},
		{"{name: clerk}", "{name: clerk, namespace: other}", "the namespaces desk, other"},
		{"version: 1", "version: 2", ":2: version"},
		{"^not}", "'('}", ":27: matches: error parsing regexp"},
		{"iteration: next", "iteration: next\n        user: Hi", "exactly one of user, task, iteration"},
		{"name: a task and an iteration", "name: a chat", `another case is named "a chat"`},
		{"to: clerk\n        iteration", "to: boss\n        iteration", "has no config.autonomous.goal"},
	} {
		_, err := loadChanged(g, t.TempDir(), func(text string) string { return strings.Replace(text, c[0], c[1], 1) })
		g.Expect(err).To(MatchError(ContainSubstring(c[2])))
	}
}

func TestWhatCannotFailOrIsAmbiguousIsRefusedAtItsLine(t *testing.T) {
	expecting := func(what string) string { return "{to: shop, user: Go., expect: " + what + "}" }
	replying := func(what string) string { return "{to: shop, user: Go., model: {shop: [" + what + "]}}" }
	for turn, cause := range map[string]string{
		"{to: shop, user: Are you open?}":                                 "put a text with a question mark in quotes",
		"{call: {server: tools, tool: cancle}}":                           `tools has no tool "cancle"`,
		"{to: shop, remember: It.}":                                       "has no config.memory.memoryStore",
		"{to: shop, user: Go., timeout: 5}":                               "timeout",
		replying("{say: {{result}}}"):                                     `put it in quotes, as in "{{result}}"`,
		replying(`{say: "{{result}}"}`):                                   "has no value here",
		replying("{call: {tool: cancel, args: {order: 0042}}}"):           "0042 begins with a zero",
		replying("{fail: 429, say: Both.}"):                               "a reply has one of",
		expecting("{never: [{tool: cancle}]}"):                            `could never fail; did you mean "cancel"?`,
		expecting("{never: [{tool: erase}]}"):                             `no agent offers a tool "erase"`,
		expecting("{steps: [{tool: cancle, times: 0}]}"):                  "could never fail",
		expecting("{never: [{tool: cancel, args: {ordr: 1}}]}"):           `takes no argument "ordr"`,
		expecting("{never: [{tool: delegate_to_billing}]}"):               "no agent has billing in its agentNetwork.access",
		expecting("{never: [{tool: cancel, args: {order: Hello, you}}]}"): "put a text with a comma in quotes",
		expecting(`{answer: {contains: ""}}`):                             "it is empty",
		expecting("{answer: }"):                                           `"answer" has no value`,
		expecting(`{answer: {not: {matches: "\bAnn"}}}`):                  "a backspace",
		expecting("{never: []}"):                                          "never",
	} {
		_, err := withTurn(t, turn)
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring("a.scenario.yaml:7: "), ContainSubstring(cause))), turn)
	}
}

func TestAnyValueKeepsItsDigitsAndItsText(t *testing.T) {
	g := NewWithT(t)
	s, err := withTurn(t, "{to: shop, user: Go.}")
	g.Expect(err).NotTo(HaveOccurred())
	property.Check(t, func(t *rapid.T) {
		args := Args{"n": json.Number(rapid.StringMatching(`-?[1-9][0-9]{0,30}`).Draw(t, "n")), "text": rapid.StringMatching(`[ -z]{0,20}`).Draw(t, "text")}
		packed := s.Packed
		turn := `{call: {server: tools, tool: cancel, args: "{{args}}"}}`
		packed.Text = strings.Replace(packed.Text, "{to: shop, user: Go.}", turn+"\n    each: [{args: "+JSON(args)+"}]", 1)
		again, err := packed.Load()
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(again.Cases[0].Turns[0].Call.Args).To(Equal(args))
	})
}

func TestAnchorsCannotMakeASmallFileHuge(t *testing.T) {
	text := "x-0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		text += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	_, err := Parse("a.scenario.yaml", []byte(text))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("passes the limit")))
}

func TestNoScenarioIsPassedOverInSilence(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	for _, name := range []string{"suite/scenario.yaml", "suite/B.Scenario.YML", "suite/scenarios-old.yaml", "suite/artifacts/run.json", "elsewhere/c.scenario.yaml"} {
		g.Expect(cmp.Or(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700), os.WriteFile(filepath.Join(dir, name), nil, 0o600))).To(Succeed())
	}
	g.Expect(cmp.Or(os.Symlink("../elsewhere", dir+"/suite/linked"), os.Symlink(".", dir+"/suite/loop"))).To(Succeed())
	files, remarks, err := Find([]string{dir + "/suite"})
	g.Expect(files, err).To(ConsistOf(HaveSuffix("/scenario.yaml"), HaveSuffix("B.Scenario.YML"), HaveSuffix("linked/c.scenario.yaml")))
	g.Expect(remarks).To(ConsistOf(ContainSubstring("scenarios-old.yaml was passed over")))
}

func TestTheSchemaDescribesEachKey(t *testing.T) {
	var check func(value any)
	check = func(value any) {
		object, _ := value.(map[string]any)
		keys, _ := object["properties"].(map[string]any)
		for name, key := range keys {
			NewWithT(t).Expect(key).To(HaveKey("description"), name)
		}
		for _, child := range object {
			check(child)
		}
	}
	document, _ := ParseJSON(string(docs.ScenarioSchema))
	check(document)
}
