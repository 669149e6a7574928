package examples

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/property"
)

const jupytextHeader = "---\njupyter:\n  kernelspec: {display_name: Python 3, language: python, name: python3}\n---\n"

// fenced lets a page be written in a Go raw string.
func fenced(page string) []byte { return []byte(strings.ReplaceAll(page, "'''", "```")) }

func run(t *testing.T, page string, limit time.Duration) error {
	return parse("page.md", fenced(page)).Run(t.Context(), Setting{Dir: t.TempDir(), Limit: limit, Progress: io.Discard, Env: []string{"GIVEN=yes"}})
}

func TestOnlyPagesWithSomethingToRunAreFound(t *testing.T) {
	NewWithT(t).Expect(Find(fstest.MapFS{
		"a/bash.md": {Data: fenced("- a step\r\n\r\n  '''bash\r\n  true\r\n  '''\r\n")}, "notebook.md": {Data: fenced(jupytextHeader)},
		"prose.md": {Data: fenced("'''console\nls\n'''\n\n''''\n'''bash\nquoted\n'''\n''''\n")}, "node_modules/x.md": {Data: fenced(jupytextHeader)},
	})).To(HaveExactElements(
		And(HaveField("Name", "a/bash.md"), HaveField("Notebook", false)), And(HaveField("Name", "notebook.md"), HaveField("Notebook", true)),
	))
}

func TestEachCommandKeepsItsLineNumber(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		blocks := []string{"prose", "", "'''bash\ncommand\ncommand\n'''", "'''yaml\nkey: value\n'''", "'''bash\n\ncommand\n'''"}
		page := strings.Join(rapid.SliceOf(rapid.SampledFrom(blocks)).Draw(r, "blocks"), "\n")
		want := regexp.MustCompile(`(?m)^[^c\n].*$`).ReplaceAllString(page, "")
		NewWithT(r).Expect(bashFences(fenced(page))).To(Equal(strings.TrimRight(want, "\n")))
	})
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
