package cli

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// inProject moves to a folder with a scenario and the reports of a run.
func inProject(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, variable := range []string{"E2E_ARTIFACTS", "E2E_TARGET", "GATEWAY_URL", "GITHUB_STEP_SUMMARY", "E2E_WORKDIR"} {
		t.Setenv(variable, "")
	}
	g := NewWithT(t)
	g.Expect(textfile.Write("app.yaml", []byte(`
{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: llm}, spec: {mode: Proxy, proxyConfig: {models: [m]}}}
---
{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: desk}, spec: {modelAPI: llm, model: m}}`))).To(Succeed())
	g.Expect(textfile.Write("a.scenario.yaml", []byte(`{version: 1, name: A, manifests: [app.yaml],
  cases: [{name: greets, turns: [{to: desk, user: Hi, model: {desk: [{say: Hello}]}}]}]}`))).To(Succeed())
	g.Expect(report.Run{Version: 1, Specs: []report.Spec{{Text: "A greets", Verdict: report.Passed}}}.Write("last")).To(Succeed())
}

// statusOf runs a command line with its standard output in a file that is opened that way.
func statusOf(t *testing.T, line string, mode int) int {
	out, err := os.OpenFile(os.DevNull, mode, 0)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer out.Close()
	original := os.Stdout
	defer func() { os.Stdout = original }()
	os.Stdout = out
	return execute(t.Context(), strings.Fields(line))
}

func TestACommandWhoseOutputIsLostIsRed(t *testing.T) {
	inProject(t)
	for _, line := range []string{
		"init app.yaml", "job --print --image=suite:1 a.scenario.yaml", "validate .", "schema", "version", "--help",
		"compare last/run.json last/run.json", "sandbox down",
	} {
		NewWithT(t).Expect(statusOf(t, line, os.O_WRONLY)).To(Equal(0), line)
		NewWithT(t).Expect(statusOf(t, line, os.O_RDONLY)).To(Equal(1), line)
	}
}

func TestNoCommandReplacesOrRemovesAUsersFile(t *testing.T) {
	for _, c := range []struct {
		line, file string
		status     int
	}{
		{"test typo.yaml", "artifacts/junit.xml", 2},
		{"test a.scenario.yaml", "artifacts/junit.xml", 2},
		{"test a.scenario.yaml", "artifacts/run.json", 2},
		{"merge out last/run.json", "out/report.html", 2},
		{"record a.scenario.yaml", "artifacts/recorded.yaml", 2},
		{"coverage", "artifacts/coverage.json", 2},
		{"coverage", "artifacts/coverage/html/index.html", 2},
		{"defects", "artifacts/defects.json", 2},
		{"sandbox down", ".sandbox/env", 0},
		{"sandbox up", ".sandbox/env", 2},
	} {
		t.Run(c.line, func(t *testing.T) {
			inProject(t)
			g := NewWithT(t)
			g.Expect(textfile.Write(c.file, []byte("the user's"))).To(Succeed())
			g.Expect(statusOf(t, c.line, os.O_WRONLY)).To(Equal(c.status))
			g.Expect(os.ReadFile(c.file)).To(BeEquivalentTo("the user's"))
		})
	}
}

func TestOurOwnReportsTurnRedBesideAForeignOne(t *testing.T) {
	inProject(t)
	g := NewWithT(t)
	g.Expect(textfile.Write("last/junit.xml", []byte(`<testsuites name="pytest"/>`))).To(Succeed())
	g.Expect(statusOf(t, "test --artifacts=last a.scenario.yaml", os.O_WRONLY)).To(Equal(2))
	g.Expect(report.Read("last/run.json")).To(HaveField("Problem", ContainSubstring("junit.xml is no report of this suite")))
}
