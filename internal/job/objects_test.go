package job

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
)

const (
	deskManifest = `
{apiVersion: v1, kind: ConfigMap, metadata: {name: prices}}
---
{apiVersion: kaos.tools/v1alpha1, kind: ModelAPI, metadata: {name: model}, spec: {mode: Proxy, proxyConfig: {models: ["*"]}}}
---
{apiVersion: kaos.tools/v1alpha1, kind: Agent, metadata: {name: desk}, spec: {modelAPI: model, model: any}}
`
	deskCases = "cases: [{name: greets, turns: [{to: desk, user: Hi, model: {desk: [{say: Hello}]}, expect: {answer: Hello}}]}]\n"
)

// deskJob gives a Job for a scenario, with manifests or for an agent that is deployed.
func deskJob(t *testing.T, live bool, variables map[string]string) (*Job, error) {
	g, dir := NewWithT(t), t.TempDir()
	text, file := "version: 1\nname: Desk\n"+deskCases, filepath.Join(dir, "desk.scenario.yaml")
	if !live {
		text += "manifests: [app.yaml]\n"
	}
	g.Expect(textfile.Write(filepath.Join(dir, "app.yaml"), []byte(deskManifest))).To(Succeed())
	g.Expect(textfile.Write(file, []byte(text))).To(Succeed())
	s, err := settings.From(func(name string) string { return variables[name] })
	g.Expect(err).NotTo(HaveOccurred())
	s.Cluster = true
	return New(run.Request{Settings: s, Source: scenario.Options{Paths: []string{file}, Live: live, Repeat: 1, MinPass: 1}}, "suite:1", "1")
}

func laidOut(t *testing.T, j *Job) (places, []object) {
	at, err := j.lay(func(part string) (string, error) { return "ns-" + part, nil })
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	objects, err := j.objects("id", at)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return at, objects
}

func TestAJobHasRightsOnlyWhereItWorks(t *testing.T) {
	for name, c := range map[string]struct {
		live      bool
		variables map[string]string
		want      []string
		// rules says of a resource whether the last Role names it.
		rules map[string]bool
	}{
		"with manifests": {
			want: []string{
				"ServiceAccount ns-0", "Secret ns-0", "ClusterRole ", "ClusterRoleBinding ",
				"Role ns-1", "RoleBinding ns-1", "Role ns-2", "RoleBinding ns-2", "Job ns-0",
			},
			rules: map[string]bool{"configmaps": true, "[networkpolicies] verbs:[create patch delete]": true},
		},
		"with no isolation": {
			variables: map[string]string{"E2E_ISOLATION": "none"},
			rules:     map[string]bool{"configmaps": true, "[networkpolicies] verbs:[create patch delete]": false},
		},
		"for a deployed agent": {
			live:      true,
			variables: map[string]string{"E2E_NAMESPACE": "shop"},
			want:      []string{"ServiceAccount ns-0", "Secret ns-0", "Role ns-0", "RoleBinding ns-0", "Job ns-0"},
			rules:     map[string]bool{"agents": true, "secrets": false, "create": false},
		},
	} {
		g := NewWithT(t)
		j, err := deskJob(t, c.live, c.variables)
		g.Expect(err).NotTo(HaveOccurred(), name)
		_, objects := laidOut(t, j)
		var listed []string
		var rules string
		for _, o := range objects {
			listed = append(listed, o.GetKind()+" "+o.GetNamespace())
			if o.GetKind() == "Role" {
				rules = fmt.Sprint(o.Object["rules"])
			}
		}
		if c.want != nil {
			g.Expect(listed).To(Equal(c.want), name)
		}
		for word, named := range c.rules {
			g.Expect(strings.Contains(rules, word)).To(Equal(named), "%s: %s in %s", name, word, rules)
		}
	}
}

func TestThePodGetsTheScenariosWithTheirNamespaces(t *testing.T) {
	g := NewWithT(t)
	j, err := deskJob(t, false, map[string]string{"E2E_TARGET": "cluster", "E2E_CONTEXT": "mine"})
	g.Expect(err).NotTo(HaveOccurred())
	at, _ := laidOut(t, j)
	packed, err := j.packed(at)
	g.Expect(err).NotTo(HaveOccurred())
	unzipped, err := gzip.NewReader(bytes.NewReader(packed))
	g.Expect(err).NotTo(HaveOccurred())
	var in input
	g.Expect(gob.NewDecoder(unzipped).Decode(&in)).To(Succeed())

	g.Expect(in.Settings).To(And(HaveField("Namespace", "ns-1"), HaveField("Context", ""), HaveField("Artifacts", artifacts)))
	g.Expect(in.Source).To(And(HaveField("Packed", HaveLen(1)), HaveField("Vacant", ConsistOf("ns-2"))))
	listing, err := run.List(in.Request)
	g.Expect(listing.Texts(), err).To(Equal([]string{"Desk greets"}))
}

func TestWhatAPodCannotObeyIsRefused(t *testing.T) {
	for cause, variables := range map[string]map[string]string{
		"E2E_DEFECT":        {"E2E_DEFECT": "any"},
		"E2E_AGENT_PACKAGE": {"E2E_AGENT_PACKAGE": "pydantic-ai-server==0.8.4"},
		"is this machine's": {"GATEWAY_URL": "http://127.0.0.1:8080"},
	} {
		NewWithT(t).Expect(deskJob(t, false, variables)).Error().To(And(MatchError(ContainSubstring(cause)), Satisfy(run.IsBadInput)))
	}
}
