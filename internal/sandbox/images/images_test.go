package images

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

const sample = `images:
  - match: docker.io/team/agent:1
    env: {LOG_LEVEL: DEBUG, WORKERS: 2}
  - match: team/operator
    command:
      - /bin/sh
      - "$(PORT)"
    args: []
    dir: .
`

func load(t *testing.T, text string) (Map, error) {
	path := filepath.Join(t.TempDir(), "map.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	loaded, err := Load(path, []string{"team/agent"})
	for i := range loaded {
		loaded[i].Dir = strings.Replace(loaded[i].Dir, filepath.Dir(path), "beside the file", 1)
	}
	return loaded, err
}

func TestAMapReadsTheSameFromAnyEditor(t *testing.T) {
	want := Map{
		{Match: "docker.io/team/agent:1", Env: map[string]string{"LOG_LEVEL": "DEBUG", "WORKERS": "2"}},
		{Match: "team/operator", Command: []string{"/bin/sh", "$(PORT)"}, Args: []string{}, Dir: "beside the file"},
	}
	property.Check(t, func(r *rapid.T) {
		NewWithT(r).Expect(load(t, property.AsSavedByAnEditor(r, sample))).To(Equal(want))
	})
}

func TestABadMapIsRefusedWithItsFileAndLine(t *testing.T) {
	for addition, want := range map[string]string{
		"    comand: [x]\n":                        `map.yaml:10: unknown key "comand"`,
		"imagez: []\n":                             `map.yaml:10: unknown key "imagez"`,
		"  - command: [/bin/sh]\n":                 `map.yaml:10: an image needs "match"`,
		"  - match: other\n":                       `map.yaml:10: other needs "command"`,
		"  - match: team/agent:2\n":                `map.yaml:10: team/agent:2 is mapped twice`,
		"  - {match: x, command: [./absent]}\n":    `map.yaml:10: "command" of x cannot run`,
		"  - {match: x, command: /bin/sh}\n":       `map.yaml:10: want a list here`,
		"  - {match: x, command: [sh], dir: no}\n": `map.yaml:10: "dir" of x is not a folder`,
		"---\nimages: []\n":                        `map.yaml:10: a second YAML document`,
	} {
		_, err := load(t, sample+addition)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestOmittedKeysKeepTheBuiltInValue(t *testing.T) {
	g := NewWithT(t)
	builtIn := Map{{Match: "team/agent", Command: []string{"python"}, Env: map[string]string{"A": "1", "B": "1"}}}

	image, found := builtIn.With(Map{{Match: "team/agent:2", Env: map[string]string{"B": "2"}}}).Find("team/agent:3")
	g.Expect(found).To(BeTrue())
	g.Expect(image).To(Equal(Image{Match: "team/agent", Command: []string{"python"}, Env: map[string]string{"A": "1", "B": "2"}}))
	g.Expect(builtIn[0].Env).To(HaveKeyWithValue("B", "1"))
}

func TestARepositoryIgnoresTagAndDigest(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		repository := rapid.StringMatching(`(host\.test(:5001)?/)?[a-c]{1,5}(/[a-c-]{1,5})?`).Draw(r, "repository")
		suffix := rapid.StringMatching(`(:[a-z0-9.-]{1,8})?(@sha256:[0-9a-f]{8})?`).Draw(r, "suffix")
		NewWithT(r).Expect(Repository(repository + suffix)).To(Equal(repository))
	})
}
