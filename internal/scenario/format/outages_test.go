package format

import (
	"testing"

	. "github.com/onsi/gomega"
)

const withStores = `{apiVersion: v1, kind: Service, metadata: {name: db}, spec: {selector: {app: db}}}
---
{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {template: {metadata: {labels: {app: db}}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: urls}, data: {url: "postgres://db:5432/shop"}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {template: {spec: {containers: [{envFrom: [{configMapRef: {name: urls}}]}]}}}}
---
{apiVersion: batch/v1, kind: Job, metadata: {name: other}, spec: {template: {spec: {containers: [{name: db, args: [db-two]}]}}}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: files}}
---
{apiVersion: v1, kind: Pod, metadata: {name: writer}, spec: {volumes: [{persistentVolumeClaim: {claimName: files}}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: reader}, spec: {volumes: [{persistentVolumeClaim: {claimName: files}}]}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: archive}, spec: {volumeName: real}}
---
{apiVersion: v1, kind: Pod, metadata: {name: keeper}, spec: {volumes: [{persistentVolumeClaim: {claimName: archive}}]}}
`

func withCase(t *testing.T, manifests, keys string) (*Scenario, error) {
	return loadAmong(NewWithT(t), t.TempDir(), map[string]string{
		"k8s/stores.yaml":       withStores,
		"tests/a.scenario.yaml": "version: 1\nname: A\nmanifests: [" + manifests + "]\ncases:\n  - {name: b, " + keys + "}\n",
	})
}

func TestAFreshWorkloadBringsTheJobsThatFillIt(t *testing.T) {
	g := NewWithT(t)
	s, err := withCase(t, "../k8s", "fresh: [statefulset/db, Pod/reader, Pod/writer], turns: [{stop: Agent/shop}, {start: Agent/shop}, {restart: Job/other}]")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.Renewed(s.Cases[0].Fresh)).To(Equal([]string{"Job/migrate", "Pod/reader", "Pod/writer", "StatefulSet/db"}))
}

func TestAnOutageThatCouldNotBeIsRefused(t *testing.T) {
	const chat = "turns: [{to: shop, user: Go.}]"
	for keys, cause := range map[string]string{
		"turns: [{stop: StatefulSet/dv}]":                      `no workload "StatefulSet/dv"; did you mean "StatefulSet/db"?`,
		"turns: [{stop: Service/db}]":                          "no workload",
		"turns: [{stop: db}]":                                  "want Kind/name",
		"turns: [{stop: Job/migrate}]":                         "restart runs it again",
		"turns: [{stop: ModelAPI/llm}]":                        "a scripted model is behind no ModelAPI",
		"turns: [{start: StatefulSet/db}]":                     "is running here",
		"turns: [{stop: Pod/reader}, {restart: Pod/reader}]":   "is stopped here",
		"turns: [{stop: Agent/shop}, {to: shop, user: Go.}]":   "nothing would answer",
		"turns: [{stop: Agent/shop, start: Agent/shop}]":       "exactly one of",
		"turns: [{restart: Agent/shop, expect: {within: 5s}}]": "a turn of its own",
		"fresh: [Deployment/db], " + chat:                      "no workload",
		"fresh: [Pod/reader], " + chat:                         "shares the claim files with Pod/writer",
		"fresh: [Pod/keeper], " + chat:                         "a volume that is not the suite's",
		"fresh: [], " + chat:                                   "must not be empty",
		"minPass: 0, " + chat:                                  "minPass",
		"only: real, " + chat:                                  "only",
	} {
		_, err := withCase(t, "../k8s", keys)
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring("a.scenario.yaml:5: "), ContainSubstring(cause))), keys)
	}
	NewWithT(t).Expect(withCase(t, "../k8s", "only: live, turns: [{stop: ModelAPI/llm}]")).Error().NotTo(HaveOccurred())
}

func TestAgentsThatAreDeployedAreNeverStopped(t *testing.T) {
	for _, keys := range []string{"turns: [{restart: Agent/shop}]", "fresh: [Agent/shop], turns: [{to: shop, user: Go.}]"} {
		_, err := withCase(t, "", keys)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("needs manifests")), keys)
	}
}
