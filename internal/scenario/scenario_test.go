package scenario

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/support/known"
	. "github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
)

const everyKey, itsManifests = "format-1.scenario.yaml", "format-1-manifests.yaml"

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

func TestAStoredScenarioOpensWhole(t *testing.T) {
	g := NewWithT(t)
	s := stored(g)
	g.Expect(s).To(HaveShape(`{Name: Every key, Skip: [ClusterRole/wide], Stubs: {crm: {lookup: {returns: '{"plan": "gold"}'}, erase: {raises: not allowed}}}, Cases: [
		{Name: a chat, Turns: [{To: boss, User: Refund order 7., Model: {clerk: [{Say: "7"}], boss: [
			{Call: [{Tool: lookup, Args: {since: "2026-01-02"}}]}, {Call: [{Tool: erase}, {Tool: lookup}]}, {Delegate: {To: clerk, Task: Refund it.}}, {Say: "{{result}}"}]}}]},
		{Turns: [{Task: Tidy up., Budgets: {maxIterations: 1, maxToolCalls: 2, maxRuntimeSeconds: 30, intervalSeconds: 0.5}, Expect: {State: completed}}, {Iteration: next}]}]}`))
	e := s.Cases[0].Turns[0].Expect
	g.Expect(fmt.Sprint(e.Answer, e.Steps, e.Never, e.Prompts)).To(Equal(`"7" [boss calls lookup {"since":"2026-01-02"} -> text that contains "gold" ` +
		`any agent calls erase -> error: text that matches "^not" any agent delegates to clerk] [clerk calls erase] map[boss:"Refund order 7."]`))
	g.Expect(s.names("Agent")).To(HaveExactElements("boss", "clerk"))
}

func TestHowAnEditorSavesChangesNothing(t *testing.T) {
	clean, dir := stored(NewWithT(t)), t.TempDir()
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		s, err := loadChanged(g, dir, func(text string) string { return property.AsSavedByAnEditor(t, text) })
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(s).To(HaveShape("%s", clean))
		g.Expect(s.objects).To(Equal(clean.objects))
	})
}

func TestAMistakeIsNamedWithItsLineAndTheNearestName(t *testing.T) {
	g := NewWithT(t)
	for _, c := range [][3]string{
		{"        expect:\n", "        Expect:\n", `:23: unknown key "Expect"; did you mean "expect"?`},
		{"cases:", "case:", `:10: unknown key "case"; did you mean "cases"?`},
		{"- to: boss\n        user", "- to: bos\n        user", `:13: the manifests have no Agent "bos"; did you mean "boss"?`},
		{"{delegate: clerk}", "{delegate: clark}", `:28: the manifests have no Agent "clark"; did you mean "clerk"?`},
		{"[format-1-manifests.yaml]", "[format-1-manifest.yaml]", `did you mean "format-1-manifests.yaml"?`},
		{"skip: [ClusterRole/wide]", "", ":4: ClusterRole/wide is cluster-scoped"},
		{"  crm:", "  cmr:", `:7: the manifests have no MCPServer "cmr"; did you mean "crm"?`},
		{"{name: clerk}", "{name: clerk, namespace: other}", "the namespaces desk, other"},
		{"version: 1", "version: 2", ":2: version: value must be 1"},
		{"^not}", "'('}", ":27: matches: error parsing regexp"},
		{"iteration: next", "iteration: next\n        user: Hi", "exactly one of user, task and iteration"},
		{"- say: Tidy.", "- {say: Tidy., call: {tool: erase}}", "want exactly one of say, call, delegate"},
		{"name: a task and an iteration", "name: a chat", `another case is named "a chat"`},
		{"to: clerk\n        iteration", "to: boss\n        iteration", "has no config.autonomous.goal"},
	} {
		_, err := loadChanged(g, t.TempDir(), func(text string) string { return strings.Replace(text, c[0], c[1], 1) })
		g.Expect(err).To(MatchError(ContainSubstring(c[2])))
	}
}

func TestATurnIsJudgedByItsFirstCause(t *testing.T) {
	g := NewWithT(t)
	faults, err := known.Load("")
	g.Expect(err).NotTo(HaveOccurred())
	chat := stored(g).Cases[0].Turns[0]
	for cause, spoil := range map[string]func(*outcome){
		"":                                      func(*outcome) {},
		"the answer differs":                    func(o *outcome) { o.answer = "77" },
		"step 1 did not happen (the nearest is": func(o *outcome) { o.calls[0].Args = []byte(`{"since": "never"}`) },
		"step 3 did not happen in this order":   func(o *outcome) { o.calls[1], o.calls[2] = o.calls[2], o.calls[1] },
		"this must never happen":                func(o *outcome) { o.calls = append(o.calls, report.Call{Agent: "clerk", Tool: "erase"}) },
		"the model of boss did not receive":     func(o *outcome) { o.prompts["boss"] = nil },
		"That is a known fault of KAOS":         func(o *outcome) { o.calls[0].Failed, o.calls[0].Result = true, "name 'json' is not defined" },
		"left unused":                           func(o *outcome) { o.misplay, o.answer = "left unused", "wrong too" },
	} {
		o := outcome{answer: "7", prompts: map[string][]string{"boss": {"Refund order 7."}}, calls: []report.Call{
			{Agent: "boss", Tool: "lookup", Args: []byte(`{"since": "2026-01-02", "more": 1}`), Result: "gold"},
			{Agent: "boss", Tool: "erase", Result: "not allowed", Failed: true}, {Agent: "boss", Delegate: "clerk", Result: "7"},
		}}
		spoil(&o)
		if found, _ := chat.judge(o, faults); cause == "" {
			g.Expect(found).To(BeNil())
		} else {
			g.Expect(cmp.Or(found, &finding{}).cause).To(ContainSubstring(cause))
		}
	}
}

func TestInitKeepsAnyInstructionsAsText(t *testing.T) {
	dir := t.TempDir()
	property.Check(t, func(t *rapid.T) {
		g, instructions := NewWithT(t), rapid.StringMatching(`[a-z][ -#%-~ä]*[!-#%-~]`).Draw(t, "instructions")
		manifest := filepath.Join(dir, "my: agents.yaml")
		g.Expect(os.WriteFile(manifest, []byte("{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: '7'}, spec: {mcpServers: [absent], config: {instructions: "+quoted(instructions)+"}}}"), 0o600)).To(Succeed())
		text, err := Init([]string{manifest})
		g.Expect(cmp.Or(err, os.WriteFile(filepath.Join(dir, everyKey), []byte(text), 0o600))).To(Succeed())
		s, err := Load(filepath.Join(dir, everyKey))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(s.Cases[0].Turns[0].Expect.Prompts["7"].text).To(Equal(instructions))
	})
}

func TestRecordedRepliesReplaceTheScriptAndKeepComments(t *testing.T) {
	g := NewWithT(t)
	text, err := stored(g).WithReplies(report.Run{Specs: []report.Spec{{Text: "Every key a chat", Replies: []string{"boss: [{say: Recorded.}]"}}}})
	g.Expect(text, err).To(And(ContainSubstring("say: Recorded."), Not(ContainSubstring("{{result}}")), ContainSubstring("# a comment stays"), HavePrefix("# Version 1")))
}
