package deploy

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// load gives an app of one process, and the names of its parts in the order in which they are applied.
func load(g Gomega, namespace, commonNamespace, file string) (*App, func(...string) []string) {
	own := &cluster.Namespace{Client: &cluster.Client{}, Name: namespace, Run: "run"}
	d, err := New(own, commonNamespace, nil)
	bundle, loadErr := own.Load(manifests.MustRead(file))
	g.Expect(errors.Join(err, loadErr)).To(Succeed())
	bundle.Parent = d.Shared.Bundle
	app := d.Adopt(bundle)
	return app, func(names ...string) (all []string) {
		for _, p := range app.parts(names) {
			all = append(all, p.names...)
		}
		return all
	}
}

func TestAnAppBringsTheFixturesThatItUsesInOrder(t *testing.T) {
	g := NewWithT(t)
	app, parts := load(g, "here", "", "agent/startup.yaml")
	g.Expect(parts("starter")).To(HaveExactElements("common-keys", recorderSecret, Recorder, "shared-direct-model", "starter"))

	app.Parent = nil
	g.Expect(parts("starter")).To(HaveExactElements("starter"), "without a parent, a name is the manifest's own")
}

func TestEveryProcessCallsTheSameJointRecorder(t *testing.T) {
	g := NewWithT(t)
	for namespace, host := range map[string]string{"first": "run-0-1", "second": "run-0-1.first"} {
		app, _ := load(g, namespace, "first", "agent/workshop.yaml")
		g.Expect(app.deployer.Common.Ref(Recorder).String()).To(Equal("MCPServer first/shared-recorder-run-0-1"))
		g.Expect(app.Render("workshop").MarshalJSON()).To(And(
			ContainSubstring(`"http://mcpserver-shared-recorder-%s:8000/direct/v1"`, host),
			ContainSubstring(`"http://mcpserver-shared-recorder-%s:8000/site/%s"`, host, app.Name("workshop")),
		))
	}
}

func TestAProgramSurvivesKubernetesExpansion(t *testing.T) {
	g := NewWithT(t)
	bundle, err := (&cluster.Namespace{}).Load(manifests.MustRead("separate.yaml"))
	g.Expect(errors.Join(err, RunPython(bundle, "tools", "print(\"$(HOME)\")\n"))).To(Succeed())
	g.Expect(bundle.Field("tools", "spec", "container", "args")).To(HaveExactElements("print(\"$$(HOME)\")\n"))
}
