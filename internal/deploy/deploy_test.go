package deploy

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

func TestAnAppBringsTheSharedObjectsThatItUsesInOrder(t *testing.T) {
	g, namespace := NewWithT(t), &cluster.Namespace{Name: "here", Run: "run"}
	d, err := New(namespace, nil)
	bundle, loadErr := namespace.Load(manifests.MustRead("agent/startup.yaml"))
	g.Expect(errors.Join(err, loadErr)).To(Succeed())
	app := d.Adopt(bundle)
	g.Expect(app.sharedReferences(app.Names())).To(BeEmpty(), "without a parent, a name is the manifest's own")

	bundle.Parent = d.Shared.Bundle
	g.Expect(app.sharedReferences(app.Names())).To(HaveExactElements("shared-keys", Recorder, "shared-direct-model"))
}

func TestAProgramSurvivesKubernetesExpansion(t *testing.T) {
	g := NewWithT(t)
	bundle, err := (&cluster.Namespace{}).Load(manifests.MustRead("separate.yaml"))
	g.Expect(errors.Join(err, RunPython(bundle, "tools", "print(\"$(HOME)\")\n"))).To(Succeed())
	g.Expect(bundle.Field("tools", "spec", "container", "args")).To(HaveExactElements("print(\"$$(HOME)\")\n"))
}
