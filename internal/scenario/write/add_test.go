package write

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const (
	chatFile = "a.scenario.yaml"
	head     = "version: 1\nname: Desk\n"
	oldCase  = "{name: old, turns: [{to: desk, user: Hi}]}"
	// endsInAText lacks only the style of its last text, and that text.
	endsInAText = head + "cases:\n  - name: old\n    turns:\n      - to: desk\n        user: "
	folded      = endsInAText + ">\n          Packed:\n            string\n          Sent\n"
)

func chatOf(agent, user, answer string) format.Case {
	return format.Case{Name: "new", Turns: []format.Turn{{To: agent, User: user, Model: map[string][]format.Reply{agent: {{Say: &answer}}}}}}
}

func loaded(g *WithT) *format.Scenario {
	s, err := format.Load(chatFile)
	g.Expect(err).NotTo(HaveOccurred())
	return s
}

// addTo gives what a chat has added to a text, and checks that nothing else has changed.
func addTo(g *WithT, text string, c format.Case) string {
	g.Expect(os.WriteFile(chatFile, []byte(text), 0o600)).To(Succeed())
	old := loaded(g).Cases[0]
	g.Expect(AddCase(chatFile, c)).To(Succeed(), text)
	g.Expect(loaded(g).Cases).To(ContainElements(
		And(HaveField("Name", old.Name), HaveField("Turns", ConsistOf(HaveField("User", old.Turns[0].User)))), HaveField("Name", "new")))

	content, _ := os.ReadFile(chatFile)
	at := 0
	for at < len(text) && text[at] == content[at] {
		at++
	}
	g.Expect(string(content)).To(HaveSuffix(text[at:]))
	return string(content[at : at+len(content)-len(text)])
}

func TestSavingAChatOnlyAdds(t *testing.T) {
	inFolder(t, nil)
	g := NewWithT(t)
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("# é\n" + folded)
	for _, text := range []string{
		folded, wide, "\ufeff" + folded,
		strings.ReplaceAll(folded, "\n", "\r"),
		endsInAText + "|+\n          Hi\n\n\n",
		endsInAText + "|\n          Hi",
		endsInAText + "|\n          Hi\n          # no comment\n",
		endsInAText + "Hi",
		"---\n" + folded + "...\n# the end\n",
		"cases: &all\n-\n  " + oldCase + "\n\n# about the name\n" + head,
		head + "cases:\n    -   name: old\n        each: [{a: 1}, {a: 2}]\n        turns: [{to: desk, user: 'Hi {{a}}'}]\n",
		head + "cases: [" + oldCase + "] # [sic]\n",
		head + "cases: [\n  " + oldCase + ", # one\n]\n",
		`{"name": "Désk", "cases": [` + oldCase + `], "version": 1}`,
	} {
		g.Expect(addTo(g, text, chatOf("desk", "Why?", "One,\n  two.\n"))).NotTo(BeEmpty())
	}
}

func TestASavedChatLooksLikeItsFile(t *testing.T) {
	inFolder(t, nil)
	g, crlf := NewWithT(t), strings.NewReplacer("\n", "\r\n").Replace
	before, after := crlf("cases:\n- "+oldCase+"\n"), crlf("\n# about the rest\n"+head)
	addTo(g, before+after, chatOf("desk", "Hi, you", "One\ntwo"))
	g.Expect(os.ReadFile(chatFile)).To(BeEquivalentTo(before + crlf(`- name: new
  turns:
    - to: desk
      user: Hi, you
      model:
        desk:
          - say: |-
              One
              two
`) + after))
}

func TestAnyTextIsSavedAsItWasSaid(t *testing.T) {
	inFolder(t, nil)
	property.Check(t, func(r *rapid.T) {
		g, said := NewWithT(r), rapid.StringMatching(`[a#:'"?,\\ \t\n\n\r\x00\x{85}\x{a0}\x{2028}\x{feff}é😀-]{1,12}`).Draw(r, "said")
		addTo(g, rapid.SampledFrom([]string{folded, head + "cases: [" + oldCase + "]"}).Draw(r, "file"), chatOf("desk", said, said))
		turn := loaded(g).Cases[1].Turns[0]
		g.Expect([]string{turn.User, *turn.Model["desk"][0].Say}).To(HaveEach(said))
	})
}

func TestTheFileKeepsItsModeAndItsLinks(t *testing.T) {
	inFolder(t, map[string]string{"real.yaml": folded})
	g := NewWithT(t)
	g.Expect([]error{os.Chmod("real.yaml", 0o640), os.Link("real.yaml", "hard.yaml"), os.Symlink("real.yaml", chatFile)}).To(HaveEach(Succeed()))
	g.Expect(AddCase(chatFile, chatOf("desk", "Hi", "Hello"))).To(Succeed())
	g.Expect(os.ReadFile("hard.yaml")).To(ContainSubstring("name: new"))
	g.Expect(os.Stat(chatFile)).To(HaveField("Mode()", os.FileMode(0o640)))
	g.Expect(os.Readlink(chatFile)).To(Equal("real.yaml"))
}

func TestAChatThatCannotBeAddedIsKept(t *testing.T) {
	inFolder(t, map[string]string{chatFile: folded + "oops: 1\n"})
	g := NewWithT(t)
	g.Expect(AddCase(chatFile, chatOf("desk", "Hi", "Hello"))).To(MatchError(MatchRegexp(`(?s)oops.*The case is in`)))
	g.Expect(os.ReadFile(chatFile)).To(BeEquivalentTo(folded + "oops: 1\n"))
	aside, _ := filepath.Glob("*.txt")
	g.Expect(os.ReadFile(aside[0])).To(ContainSubstring("say: Hello"))
}

func TestMaskingLeavesAChatThatStillPlays(t *testing.T) {
	inFolder(t, nil)
	g := NewWithT(t)
	redact.AddEntry("password", "payroll")
	redact.AddEntry("username", "auditor")
	chat := chatOf("payroll", "Pay the bearer promptly, auditor", "It is payroll.")
	chat.Turns[0].Expect.Steps = []format.Step{{
		Agent: "payroll", Tool: "payroll", Args: format.Wanted{"name": "payroll"}, Error: &format.Matcher{Text: "(payroll) is wrong"},
	}}
	addTo(g, folded, chat)
	turn := loaded(g).Cases[1].Turns[0]
	g.Expect(turn).To(And(HaveField("To", "payroll"), HaveField("User", chat.Turns[0].User)))
	g.Expect(*turn.Model["payroll"][0].Say).To(Equal("It is [redacted]."))
	step := turn.Expect.Steps[0]
	g.Expect(step).To(And(HaveField("Agent", "payroll"), HaveField("Tool", "payroll"), HaveField("Args", HaveKeyWithValue("name", redact.Mask))))
	g.Expect("(payroll) is wrong").To(MatchRegexp(step.Error.Text))
	g.Expect(step.Error).To(And(HaveField("How", "matches"), HaveField("Text", Not(ContainSubstring("payroll")))))
}

func TestARecordingKeepsEveryText(t *testing.T) {
	inFolder(t, map[string]string{chatFile: folded})
	g, said := NewWithT(t), "\n  indented\n\tand tabbed"
	s := loaded(g)
	replies := Replies(map[string][]format.Reply{"desk": {{Say: &said}}})
	text, err := WithReplies(s, report.Run{Specs: []report.Spec{{Text: "Desk old", Replies: []string{replies}}}})
	g.Expect(err).NotTo(HaveOccurred())
	recorded, err := format.Parse(chatFile, []byte(text))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(recorded.Cases[0].Turns[0].User).To(Equal(s.Cases[0].Turns[0].User))
	g.Expect(*recorded.Cases[0].Turns[0].Model["desk"][0].Say).To(Equal(said))
}
