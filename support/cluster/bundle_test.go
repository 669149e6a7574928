package cluster

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

const manifest = `
apiVersion: kaos.tools/v1alpha1
kind: ModelAPI
metadata: {name: model}
spec:
  proxyConfig:
    models: [model]
    apiBase: http://mcpserver-shared-recorder:8000/v1
    apiKey: {valueFrom: {secretKeyRef: {name: keys, key: keys}}}
---
apiVersion: kaos.tools/v1alpha1
kind: Agent
metadata: {name: boss}
spec: {modelAPI: model, model: model, mcpServers: [tools], agentNetwork: {access: [worker]}}
`

func TestNamesAndOnlyNamesGetTheBundlesSuffix(t *testing.T) {
	g := NewWithT(t)
	namespace := &Namespace{Name: "team", Run: "run", id: "run-1"}
	shared, sharedErr := namespace.Load([]byte("{kind: MCPServer, metadata: {name: shared-recorder}}"))
	bundle, err := namespace.Load([]byte(manifest))
	g.Expect(errors.Join(sharedErr, err)).To(Succeed())
	bundle.Parent = shared

	g.Expect(json.Marshal(bundle.Render("boss"))).To(MatchJSON(`{"apiVersion": "kaos.tools/v1alpha1", "kind": "Agent",
		"metadata": {"name": "boss-run-1-2", "namespace": "team", "labels": {"kaos-acceptance/run": "run"},
			"annotations": {"kaos-acceptance/object": "team/boss-run-1-2"}},
		"spec": {"modelAPI": "model-run-1-2", "model": "model", "mcpServers": ["tools-run-1-2"], "agentNetwork": {"access": ["worker-run-1-2"]}}}`))
	g.Expect(json.Marshal(bundle.Render("model").Object["spec"])).To(MatchJSON(`{"proxyConfig": {"models": ["model"],
		"apiBase": "http://mcpserver-shared-recorder-run-1-1:8000/v1", "apiKey": {"valueFrom": {"secretKeyRef": {"name": "keys-run-1-2", "key": "keys"}}}}}`))
	g.Expect(bundle.References("boss")).To(HaveExactElements("model", "tools", "worker"))
}

func TestNoTwoBundlesShareAName(t *testing.T) {
	property.Check(t, func(r *rapid.T) {
		namespaces := []*Namespace{{id: "run-1"}, {id: "run-11"}, {id: "ran-1"}}
		taken := map[string]bool{}
		for _, namespace := range rapid.SliceOfN(rapid.SampledFrom(namespaces), 0, 40).Draw(r, "loads") {
			bundle, _ := namespace.Load(nil)
			NewWithT(r).Expect(taken).NotTo(HaveKey(bundle.Name("boss")))
			taken[bundle.Name("boss")] = true
		}
	})
}

func TestCredentialsInAManifestAreRegistered(t *testing.T) {
	g := NewWithT(t)
	objects, err := Decode([]byte(`{kind: Secret, stringData: {a: first-value}, data: {b: c2Vjb25kLXZhbHVl}, spec: {apiKey: {value: third-value},
		env: [{name: MY_TOKEN, value: fourth-value}, {name: COLOUR, value: plain-value}]}}`))
	g.Expect(err).NotTo(HaveOccurred())

	RegisterSecrets(objects[0])
	g.Expect(redact.Text("first-value second-value third-value fourth-value plain-value")).To(Equal(strings.Repeat("[redacted] ", 4) + "plain-value"))
}
