package write

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

var linter, _ = manifest.NewLinter(sandbox.CRDs())

func onlyRedis(container corev1.Container) error {
	if container.Image != "redis:7" {
		return errors.New("it is\nprivate")
	}
	return nil
}

func agent(metadata, spec string) string {
	return "---\n{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {" + metadata + "}, spec: {modelAPI: llm, model: m, " + spec + "}}\n"
}

func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		NewWithT(t).Expect(textfile.Write(name, []byte(content))).To(Succeed())
	}
}

func TestInitKeepsAnyInstructionsAsText(t *testing.T) {
	inFolder(t, nil)
	property.Check(t, func(t *rapid.T) {
		g, instructions := NewWithT(t), rapid.StringMatching(`[a-z][ -#%-~ä]*[!-#%-~]`).Draw(t, "instructions")
		written := agent("name: '7'", "mcpServers: [absent], config: {instructions: "+quoted(instructions)+"}")
		g.Expect(os.WriteFile("my: agents.yaml", []byte(written), 0o600)).To(Succeed())
		text, err := Init([]string{"my: agents.yaml"}, "tests/a.scenario.yaml", "", linter, onlyRedis)
		s, loadErr := format.Parse("tests/a.scenario.yaml", []byte(text))
		g.Expect(cmp.Or(err, loadErr)).To(Succeed())
		g.Expect(s.Cases[0].Turns[0].Expect.Prompts["7"].Text).To(Equal(instructions))
	})
}

func TestInitPassesOverARunsReports(t *testing.T) {
	inFolder(t, map[string]string{
		"a.yaml": agent("name: a", ""), "artifacts/run.json": "{}", "artifacts/report.html": "",
		"artifacts/evidence/run/case/failure.txt": "", "artifacts/evidence/run/case/ns/agent-a/resource.yaml": agent("name: a", ""),
	})
	NewWithT(t).Expect(Init([]string{"."}, "a.scenario.yaml", "", linter, onlyRedis)).To(And(
		HavePrefix("# yaml-language-server: $schema="), ContainSubstring(`"ModelAPI/llm" # the manifests do not`),
	))
}

func TestInitSkipsOnlyWhatCannotRun(t *testing.T) {
	workload := func(kind, name, image string) string {
		const object = "---\n{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {template: {spec: {containers: [{name: c, image: %q}]}}}}\n"
		return fmt.Sprintf(object, kind, name, image)
	}
	inFolder(t, map[string]string{"a.yaml": agent("name: a", "mcpServers: [own]") +
		workload("StatefulSet", "db", "redis:7") + workload("Deployment", "web", "web:1") + workload("DaemonSet", "logs", "redis:7") +
		"---\n{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: own}, spec: {runtime: custom, container: {image: 'redis:7'}}}"})
	g := NewWithT(t)
	text, err := Init([]string{"a.yaml"}, "a.scenario.yaml", "", linter, onlyRedis)
	g.Expect(text, err).To(ContainSubstring(`"Deployment/web" # it is private;`))
	g.Expect(format.Parse("a.scenario.yaml", []byte(text))).To(And(
		HaveField("Skip", ConsistOf("Deployment/web", "DaemonSet/logs", "ModelAPI/llm")), HaveField("Stubs", BeEmpty())))
}

func TestInitRefusesWhatWouldNotDeploy(t *testing.T) {
	const model = "---\n{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: dev-llm}, spec: {mode: Proxy, proxyConfig: {models: [m]}}}\n"
	const oldServer = "{apiVersion: kaos.tools/v1alpha1, kind: MCPServer, metadata: {name: t}, spec: {type: python-runtime}}"
	for cause, files := range map[string]map[string]string{
		"the namespaces east, west":           {"k8s/a.yaml": agent("name: a, namespace: east", "") + agent("name: b, namespace: west", "")},
		`a.yaml:2: Agent/a: unknown key "ins`: {"k8s/a.yaml": agent("name: a", "config: {instrucions: Hi}")},
		`names the ModelAPI "llm"`:            {"k8s/a.yaml": agent("name: a", "") + model},
		"fields of KAOS 0.1.3":                {"k8s/a.yaml": oldServer},
		"name one of: k8s/base, k8s/prod":     {"k8s/base/kustomization.yaml": "", "k8s/prod/kustomization.yaml": ""},
	} {
		inFolder(t, files)
		NewWithT(t).Expect(Init([]string{"k8s"}, "a.scenario.yaml", "", linter, onlyRedis)).Error().To(MatchError(ContainSubstring(cause)))
	}
}

func TestRecordedRepliesReplaceTheScriptAndKeepComments(t *testing.T) {
	g := NewWithT(t)
	s, err := format.Load(filepath.Join("..", "format", "testdata", "format-1.scenario.yaml"))
	g.Expect(err).NotTo(HaveOccurred())
	text, err := WithReplies(s, report.Run{Specs: []report.Spec{{Text: "Every key a chat", Replies: []string{"boss: [{say: Recorded.}]"}}}})
	g.Expect(text, err).To(And(
		ContainSubstring("say: Recorded."), Not(ContainSubstring("{{result}}")), ContainSubstring("# a comment stays"), HavePrefix("# Version 1"),
	))
}
