package lock

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func stored(t *testing.T, text string) (File, error) {
	f := File{Path: filepath.Join(t.TempDir(), "a.lock.yaml")}
	NewWithT(t).Expect(os.WriteFile(f.Path, []byte(text), 0o600)).To(Succeed())
	err := f.read(false)
	return f, err
}

func sampleWith(replacements ...string) Lock {
	l, _ := Parse(samplePath, strings.NewReplacer(replacements...).Replace(sample()))
	return l
}

func TestVersionOneIsReadAndWrittenUnchanged(t *testing.T) {
	NewWithT(t).Expect(sampleWith().Text()).To(BeComparableTo(sample()))
}

func TestLayoutIsNoDifference(t *testing.T) {
	for name, text := range map[string]string{
		"Windows":   "\ufeff" + strings.ReplaceAll(sample(), "\n", "\r\n"),
		"documents": "---\n" + sample() + "---\n",
		"reordered": strings.Replace(sample(), "peers:\n      - coder\n      - night", "peers: [night, 'coder'] # ours", 1),
	} {
		g := NewWithT(t)
		f, err := stored(t, text)
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(f.Diff(sampleWith())).To(BeEmpty(), name)
	}
}

func TestEachChangeIsADiffThatNamesItsAgent(t *testing.T) {
	f, _ := stored(t, sample())
	for change, replacement := range map[string][2]string{
		"desk gains the tool pay":                                                {"      lookup:", "      pay: {}\n      lookup:"},
		"desk loses the peer night":                                              {"      - night\n", ""},
		"desk differs in its instructions":                                       {"You answer", "You ignore"},
		"desk differs in the memory setting maxReadScope (was agent, is user)":   {"maxReadScope: agent", "maxReadScope: user"},
		"night differs in the limit autonomous.intervalSeconds (was 3600, is 1)": {"3600", "1"},
		"night differs in whether it is exposed":                                 {"    expose: false\n", ""},
		"coder differs in its model (was large, is huge)":                        {"large", "huge"},
		"coder differs in the tool roll":                                         {"type: object", "type: array"},
		"the agent new is new":                                                   {"agents:\n", "agents:\n  new: {model: m}\n"},
	} {
		g, observed := NewWithT(t), sampleWith(replacement[0], replacement[1])
		g.Expect(f.Changes(observed)).To(ConsistOf(change))
		g.Expect(f.Diff(observed)).To(MatchRegexp(`(?m)^[+-] `), change)
	}
}

func TestOnlyALockIsReplaced(t *testing.T) {
	for text, refusal := range map[string]string{
		"version: 1\nname: A\ncases: []\n":        "is no lock",
		"apiVersion: v1\nkind: ConfigMap\n":       "is no lock",
		"Notes to keep.\n":                        "is no lock",
		"# Only a comment\n":                      "is no lock",
		header + "version: 2\nteams: {}\n":        "version 2, and this release reads up to 1",
		header + "version: 2\n<<<<<<< HEAD\n[[\n": "use a newer release",
		`{"version": 3, "agents": {}}`:            "use a newer release",
	} {
		g := NewWithT(t)
		f, err := stored(t, text)
		g.Expect(err).To(MatchError(ContainSubstring(refusal)))
		g.Expect(Save(f.Path, sampleWith())).Error().To(MatchError(ContainSubstring(refusal)))
		g.Expect(os.ReadFile(f.Path)).To(BeEquivalentTo(text))
	}
}

func TestALockWithAMergeConflictIsWrittenAnew(t *testing.T) {
	g := NewWithT(t)
	f, err := stored(t, strings.Replace(sample(), "    model: large\n", "<<<<<<< HEAD\n    model: large\n=======\n>>>>>>> theirs\n", 1))
	g.Expect(err).To(MatchError(ContainSubstring("test --update writes it anew")))
	g.Expect(Save(f.Path, sampleWith())).To(BeTrue())
	g.Expect(os.ReadFile(f.Path)).To(BeEquivalentTo(sample()))
}

func TestSavingKeepsLinksModesLineEndsAndEqualFiles(t *testing.T) {
	g := NewWithT(t)
	text := strings.ReplaceAll(sample()+"# ours\n", "\n", "\r\n")
	f, _ := stored(t, text)
	link := f.Path + ".link"
	g.Expect(os.Symlink(f.Path, link)).To(Succeed())

	g.Expect(Save(link, sampleWith())).To(BeFalse())
	g.Expect(os.ReadFile(f.Path)).To(BeEquivalentTo(text))

	g.Expect(Save(link, sampleWith("large", "huge"))).To(BeTrue())
	g.Expect(os.ReadFile(f.Path)).To(ContainSubstring("model: huge\r\n"))
	g.Expect(os.Stat(f.Path)).To(HaveField("Mode()", os.FileMode(0o600)))
}

func TestAnyTextReadsBackWithNoDiff(t *testing.T) {
	tricky := []string{"\n", " ", "\t", "\r", "#", ": ", "- ", "null", "1.0", "2001-01-01", "a", "\u2028", "\u0085", "version: 9", "---", "<<", "~", "'"}
	joined := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(tricky), 1, 5), func(parts []string) string { return strings.Join(parts, "") })
	texts := rapid.OneOf(rapid.String(), joined)
	property.Check(t, func(t *rapid.T) {
		g, text := NewWithT(t), texts.Draw(t, "text")
		tool := Tool{Description: text, Parameters: map[string]any{"enum": []any{text, 1.5, int64(2), nil}, "x" + text: true}}
		l := Lock{Version: Version, Agents: map[string]Agent{"a": {Instructions: text, Tools: map[string]Tool{"t": tool}}}}.masked(nil)
		written, err := l.Text()
		g.Expect(err).NotTo(HaveOccurred())
		read, err := Parse("a", written)
		g.Expect(err).NotTo(HaveOccurred(), written)
		g.Expect(read.Agents["a"].Instructions).To(Equal(l.Agents["a"].Instructions))
		g.Expect(File{Lock: read}.Diff(l)).To(BeEmpty())
	})
}
