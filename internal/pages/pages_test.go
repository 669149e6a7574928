package pages

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

const jupytextHeader = "---\njupyter:\n  kernelspec: {display_name: Python 3, language: python, name: python3}\n---\n"

// fenced lets a page be written in a Go raw string.
func fenced(page string) []byte { return []byte(strings.ReplaceAll(page, "'''", "```")) }

func run(t *testing.T, page string, limit time.Duration) error {
	pages, err := Find(fstest.MapFS{"page.md": {Data: fenced(page)}})
	NewWithT(t).Expect(pages, err).To(HaveLen(1), page)
	return pages[0].Run(t.Context(), Setting{Dir: t.TempDir(), Limit: limit, Progress: io.Discard, Env: []string{"GIVEN=yes"}})
}

func TestPagesWithSomethingToRunAreFoundAndTheOthersNamed(t *testing.T) {
	g := NewWithT(t)
	pages, idle, err := Sort(fstest.MapFS{
		"a/bash.md": {Data: fenced("- a step\r\n\r\n  '''bash\r\n  true\r\n  '''\r\n")}, "notebook.md": {Data: fenced(jupytextHeader + "'''python\npass\n'''")},
		"prose.md": {Data: fenced("'''console\nls\n'''\n\n''''\n'''bash\nquoted\n'''\n''''\n")}, "node_modules/x.md": {Data: fenced("'''bash\ntrue")},
		"comment.md": {Data: fenced("'''bash\n# to do\n'''\n")}, "empty-notebook.md": {Data: fenced(jupytextHeader)},
	})
	g.Expect(pages, err).To(HaveExactElements(
		And(HaveField("Name", "a/bash.md"), HaveField("Notebook", false)), And(HaveField("Name", "notebook.md"), HaveField("Notebook", true)),
	))
	g.Expect(idle).To(HaveExactElements("comment.md", "empty-notebook.md", "prose.md"))
	g.Expect(Find(fstest.MapFS{"deep.md": {Data: []byte(strings.Repeat("> ", 101))}})).Error().To(MatchError(ContainSubstring("100 levels")))
}

func TestEachCommandKeepsItsLineNumber(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		blocks := []string{"prose", "", "'''bash\ncommand\ncommand\n'''", "'''yaml\nkey: value\n'''", "'''Bash{1}\n\ncommand\n'''"}
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom(blocks)).Draw(r, "blocks"), "\n")
		page, _ := parse("page.md", fenced(source))
		others := regexp.MustCompile(`(?m)^[^c\n].*$`)
		NewWithT(r).Expect(others.ReplaceAllString(page.script, "")).To(Equal(others.ReplaceAllString(source, "") + "\n"))
	})
}

func TestAPageRunsHoweverItsFenceIsSpeltAndItsFileSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String("```bash\r\nexit 7\r\n```\r\n")
	for _, page := range []string{
		wide, "'''bash\rexit 7\r'''\r", "'''bash{1}\nexit 7\n'''", "~~~Bash title=x\nexit 7\n~~~", "'''{.bash}\nexit 7\n'''",
		jupytextHeader + "'''python\npass\n'''\n\n'''Bash{1}\nexit 7\n'''\n",
	} {
		NewWithT(t).Expect(run(t, page, time.Minute)).To(MatchError(HavePrefix("page.md failed")), page)
	}
}

func TestEachFencesLastStatusCountsAndEachFenceIsReached(t *testing.T) {
	bashKernel := strings.Replace(jupytextHeader, "language: python", "language: bash", 1)
	for _, header := range []string{"", bashKernel} {
		for first, want := range map[string]OmegaMatcher{
			"false && true": MatchError(ContainSubstring("failed with status 1")), "! true": MatchError(ContainSubstring("failed with status 1")),
			"exit 0": MatchError(ContainSubstring("ended before its last fence")), "! false": Succeed(),
		} {
			NewWithT(t).Expect(run(t, header+"'''bash\n"+first+"\n'''\n\n'''bash\ntrue\n'''\n", time.Minute)).To(want, first)
		}
	}
}

func TestNoLinkInACopyLeadsToAnOriginal(t *testing.T) {
	g := NewWithT(t)
	own, pages, duplicate := t.TempDir(), t.TempDir(), t.TempDir()
	g.Expect(errors.Join(
		os.WriteFile(own+"/data", []byte("mine"), 0o600), os.Symlink(own+"/data", pages+"/data"), os.Symlink(".", pages+"/here"),
		Copy(duplicate, os.DirFS(pages)), os.WriteFile(duplicate+"/here/data", nil, 0o600),
	)).To(Succeed())
	g.Expect(os.ReadFile(own + "/data")).To(BeEquivalentTo("mine"))

	for _, target := range []string{own, "../" + filepath.Base(own)} {
		g.Expect(errors.Join(os.RemoveAll(pages+"/folder"), os.Symlink(target, pages+"/folder"))).To(Succeed())
		g.Expect(Find(os.DirFS(pages))).Error().To(MatchError(HavePrefix("folder is a link to the folder")))
	}
}

func TestAFailingCommandFailsThePageAndIsNamed(t *testing.T) {
	for page, want := range map[string]string{
		"# Title\n'''bash\nx=1\n'''\n\n'''bash\n[ $x = 2 ]\ntrue\n'''\n":                   "line 7 failed with status 1: [ $x = 2 ]",
		"'''bash\nfalse | cat\n'''\n":                                                      "line 2 failed",
		jupytextHeader + "'''python\nx = 1\n'''\n\n'''python\nassert x == 2\n'''\n":        "cell 2 failed; it starts with: assert x == 2",
		jupytextHeader + "'''python\ncode = 3\n!exit {code}\nprint('unreached')\n'''\n":    "bash exited with status 3",
		jupytextHeader + "'''python\npass\n'''\n\n'''bash\necho first\nfalse\ntrue\n'''\n": "cell 2 failed; it starts with: echo first",
	} {
		NewWithT(t).Expect(run(t, page, time.Minute)).To(MatchError(And(HavePrefix("page.md failed"), ContainSubstring(want))))
	}
}

func TestNotebookCellsShareFilesAndEnvironment(t *testing.T) {
	NewWithT(t).Expect(run(t, jupytextHeader+`
'''python
import os
os.environ["MADE"] = os.environ["GIVEN"] + "!"
'''

'''python
%%writefile note.txt
written
'''

'''yaml
this: is prose
'''

'''bash
test "$MADE $(cat note.txt)" = 'yes! written'
'''
`, time.Minute)).To(Succeed())
}

func TestAPageHasATimeLimit(t *testing.T) {
	NewWithT(t).Expect(run(t, "'''bash\nsleep 600\n'''\n", 200*time.Millisecond)).To(MatchError(ContainSubstring("passed its time limit of 200ms")))
}
