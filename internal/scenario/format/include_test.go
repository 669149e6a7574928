package format

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

const oneCase = "cases: [{name: own, turns: [{to: shop, user: Go.}]}]\n"

// loadAmong writes the files into a folder, with the shop in k8s, and loads tests/a.scenario.yaml.
func loadAmong(g Gomega, dir string, files map[string]string) (*Scenario, error) {
	files["k8s/shop.yaml"] = shop
	for name, text := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
	}
	return Load(filepath.Join(dir, "tests", "a.scenario.yaml"))
}

func TestAScenarioTakesTheKeysOfWhatItIncludes(t *testing.T) {
	dir := t.TempDir()
	property.Check(t, func(t *rapid.T) {
		g := NewWithT(t)
		s, err := loadAmong(g, dir, map[string]string{
			"tests/a.scenario.yaml": "name: Own\ninclude: [../common.yaml, later.yaml]\nignoreHosts: [own.example]\n" + oneCase,
			"tests/later.yaml":      "stubs: {tools: {cancel: {returns: later}}}",
			"common.yaml": property.AsSavedByAnEditor(t, "version: 1\nname: Common\ninclude: [deep/images.yaml]\nmanifests: [k8s]\n"+
				"ignoreHosts: [common.example]\nstubs: {unused: {}}\ncases: [{name: theirs, turns: [{to: shop, user: Go.}]}]\n"),
			"deep/images.yaml": "images: [{match: a, command: [bin/a, x.py], reads: [data, /etc]},\n" +
				"  {match: b, archive: b.tar}, {match: c, command: [sh], dir: c}]",
		})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(s.Read).To(ContainElements(filepath.Join(dir, "common.yaml"), filepath.Join(dir, "deep", "images.yaml")))
		if rapid.Bool().Draw(t, "packed") {
			s.Packed.File = "/absent/tests/a.scenario.yaml"
			s, err = s.Packed.Load()
			g.Expect(err).NotTo(HaveOccurred())
		}
		g.Expect(s.Name).To(Equal("Own"))
		g.Expect(s.IgnoreHosts).To(Equal([]string{"own.example"}))
		g.Expect(sortedKeys(s.Stubs)).To(Equal([]string{"tools"}))
		g.Expect(s.Cases).To(HaveExactElements(HaveField("Name", "own")))
		g.Expect(s.Objects.Names("Agent")).To(ConsistOf("shop", "billing"))
		g.Expect(s.Images).To(Equal([]Image{
			{Match: "a", Command: []string{"../deep/bin/a", "x.py"}, Dir: "../deep", Reads: []string{"../deep/data", "/etc"}},
			{Match: "b", Archive: "../deep/b.tar"},
			{Match: "c", Command: []string{"sh"}, Dir: "../deep/c"},
		}))
	})
}

func TestAMistakeInAnIncludedFileHasThatFilesLine(t *testing.T) {
	for common, cause := range map[string]string{
		"manifests: [k8s]\nstub: {}":                                      `common.yaml:2: unknown key "stub"; did you mean "stubs"?`,
		"manifests: [k8s]\n\nskip: [Agent/shup]":                          "common.yaml:3: the manifests have no Agent/shup",
		"manifests: [k8s]\nstubs: {tools: {cancel: {when: {order: 07}}}}": "common.yaml:2: 07 begins with a zero",
		"version: 2":                       "common.yaml:1: version",
		"manifests: [k9s]":                 "common.yaml:1: ",
		"include: [tests/a.scenario.yaml]": "would include itself",
		"include: [common.yaml]":           "common.yaml:1: common.yaml would include itself",
		"\ninclude: [absent.yaml]":         "common.yaml:2: open ",
		"include: other.yaml":              "common.yaml:1: include: want a list",
		"# nothing":                        "common.yaml has no keys of a scenario",
	} {
		g := NewWithT(t)
		_, err := loadAmong(g, t.TempDir(), map[string]string{
			"tests/a.scenario.yaml": "version: 1\nname: A\ninclude: [../common.yaml]\n" + oneCase,
			"common.yaml":           common,
		})
		g.Expect(err).To(MatchError(ContainSubstring(cause)), common)
	}
}
