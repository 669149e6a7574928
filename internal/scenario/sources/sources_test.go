package sources

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const scenario = `version: 1
name: A
manifests: [.]
images:
  - {match: own/server, command: [.venv/bin/python, server.py, --table=../../named.csv], reads: [../../data]}
  - {match: own/db, archive: ../../db.tar}
cases: [{name: b, turns: [{call: {server: s, tool: t}, expect: {answer: {command: [sh, ../../check.sh]}}}]}]
`

const server = "apiVersion: kaos.tools/v1alpha1\nkind: MCPServer\nmetadata: {name: s}\nspec: {runtime: custom}\n"

func TestASaveCountsAsCodeOrAsWrittenOrNotAtAll(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	root, _ := os.Getwd()
	const packages = "repo/app/.venv/lib/python3.12/site-packages/"
	save := func(name, content string) { g.Expect(textfile.Write(name, []byte(content))).To(Succeed()) }
	for name, content := range map[string]string{
		"repo/.git/HEAD": "", "repo/app/a.scenario.yaml": scenario, "repo/app/k8s.yaml": server, "repo/app/run.json": "", "repo/app/report.html": "",
		"repo/app/evidence/r/c/failure.txt": "", "editable/setup.cfg": "", "map.yaml": "images: [{match: own/web, command: [serve], dir: web}]",
		packages + "own-1.dist-info/direct_url.json": `{"url": "file://` + root + `/editable", "dir_info": {"editable": true}}`,
	} {
		save(name, content)
	}
	look := func() Files {
		s, _ := format.Load("repo/app/a.scenario.yaml")
		files, err := Of(s, root+"/map.yaml")
		g.Expect(err).NotTo(HaveOccurred())
		return files
	}
	for counts, names := range map[[2]bool][]string{
		{true, false}: {"repo/app/k8s.yaml", "repo/app/a.scenario.yaml", "check.sh"},
		{false, true}: {
			"repo/app/server.py", "repo/app/prompts/a.txt", "repo/lib/shared.py", "editable/own.py", "named.csv", "data/rows.csv", "db.tar", "web/index.html",
		},
		{true, true}: {"repo/app/settings.yaml"},
		{false, false}: {
			"repo/app/run.json", "repo/app/junit.xml", "repo/app/evidence/r/c/ns/resource.yaml", "repo/app/server.log", "repo/app/__pycache__/a.pyc",
			"repo/app/b.scenario.yaml", "repo/README.md", packages + "other.py",
		},
	} {
		for _, name := range names {
			before := look()
			old, _ := os.ReadFile(name)
			save(name, string(old)+"# more\n")
			after := look()
			g.Expect([2]bool{before.Written.Digest() != after.Written.Digest(), before.Code.Digest() != after.Code.Digest()}).To(Equal(counts), name)
		}
	}
}

func TestAFileThatEveryRunChangesStartsNoOther(t *testing.T) {
	g := NewWithT(t)
	outputs := Outputs{}
	before, after := Stamps{"out.txt": "1", "a.py": "1"}, Stamps{"out.txt": "2", "a.py": "2"}
	followed := func() Stamps {
		files := Files{Code: Stamps{"out.txt": "", "a.py": ""}}
		outputs.RemoveFrom(files)
		return files.Code
	}
	for range runsOfAnOutput - 1 {
		g.Expect(outputs.Note(before, after)).To(BeEmpty())
	}
	g.Expect(outputs.Note(before, after)).To(ConsistOf("out.txt"))
	g.Expect(followed()).To(Equal(Stamps{"a.py": ""}))
	outputs.Note(after, after)
	g.Expect(followed()).To(HaveKey("out.txt"), "so it was a person who saved it")
}
