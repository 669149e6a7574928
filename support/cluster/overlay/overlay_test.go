package overlay

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/property"
)

func load(t *testing.T, text string) (Overlay, error) {
	path := filepath.Join(t.TempDir(), "overlay.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return Load(path)
}

func TestAStoredOverlayPatchesItsKindsFromAnyEditor(t *testing.T) {
	stored, _ := os.ReadFile("testdata/format-1.yaml")
	const metadata = `"metadata": {"labels": {"team": "ai"}, "annotations": {"owner": "platform"}}`
	property.Check(t, func(r *rapid.T) {
		g := NewWithT(r)
		overlay, err := load(t, property.AsSavedByAnEditor(r, string(stored)))
		for before, after := range map[string]string{
			`{"kind": "Namespace"}`: `{"kind": "Namespace", ` + metadata + `}`,
			`{"kind": "Agent", "spec": {"telemetry": {}, "container": {"args": ["loud"], "env": [{"name": "A"}, {"name": "LOG_LEVEL", "value": "INFO"}]}}}`: `{
				"kind": "Agent", ` + metadata + `, "spec": {"podSpec": {"securityContext": {"runAsUser": 1000}}, "container": {"args": ["quiet"],
				"env": [{"name": "A"}, {"name": "LOG_LEVEL", "value": "DEBUG"}, {"name": "REGION", "value": "north"}]}}}`,
		} {
			var object map[string]any
			g.Expect(errors.Join(err, json.Unmarshal([]byte(before), &object))).To(Succeed())
			for range 2 {
				overlay.Apply(object)
				g.Expect(json.Marshal(object)).To(MatchJSON(after))
			}
		}
	})
}

func TestABadOverlayIsRefusedWithItsLine(t *testing.T) {
	for entry, want := range map[string]string{
		"{kinds: [Pod], patch: {spec: {}}}":                       `the suite applies no "Pod"`,
		"{kind: Agent}":                                           `unknown key "kind"`,
		"{kinds: [Agent]}":                                        `an overlay needs "patch"`,
		"{patch: {labels: {a: b}}}":                               `a patch cannot set "labels"`,
		"{patch: {metadata: {namespace: theirs}}}":                "of metadata, a patch may only add",
		"{patch: {metadata: {labels: null}}}":                     "of metadata, a patch may only add",
		"{patch: {metadata: {labels: {cost: 42}}}}":               "labels.cost must be text",
		"{patch: {metadata: {labels: {kaos-acceptance/run: x}}}}": "labels.kaos-acceptance/run must be",
	} {
		NewWithT(t).Expect(load(t, "overlays:\n  - "+entry)).Error().To(MatchError(ContainSubstring("overlay.yaml:2: " + want)))
	}
}
