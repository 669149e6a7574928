package write

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

func TestInitMakesUpTheSecretsThatPodsNeed(t *testing.T) {
	const needs = `container: {env: [{name: A, valueFrom: {secretKeyRef: {name: sops, key: pin}}},
  {name: B, valueFrom: {secretKeyRef: {name: sops, key: plain}}}, {name: C, valueFrom: {secretKeyRef: {name: synced, key: token}}}]}`
	inFolder(t, map[string]string{"a.yaml": agent("name: a", needs) + `---
{apiVersion: v1, kind: Secret, metadata: {name: sops}, data: {pin: "ENC[AES256_GCM,data:eA==,iv:eQ==,tag:eg==,type:str]", plain: b3Blbg==}, sops: {}}
---
{apiVersion: bitnami.com/v1alpha1, kind: SealedSecret, metadata: {name: whole}, spec: {encryptedData: {USER: AgA, PASSWORD: AgB}}}
---
{apiVersion: external-secrets.io/v1, kind: ExternalSecret, metadata: {name: e}, spec: {target: {name: synced}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {containers: [{name: c, image: "redis:7", envFrom: [{secretRef: {name: whole}}]}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: wipe, annotations: {helm.sh/hook: pre-delete}}, spec: {volumes: [{name: v, secret: {secretName: root}}]}}
`})
	g := NewWithT(t)
	text, err := Init([]string{"a.yaml"}, "a.scenario.yaml", "", linter, onlyRedis)
	g.Expect(err).NotTo(HaveOccurred())
	s, err := format.Parse("a.scenario.yaml", []byte(text))
	g.Expect(s.Secrets, err).To(Equal(map[string]map[string]format.Secret{
		"sops":   {"pin": {Value: "made-up-sops-pin"}},
		"synced": {"token": {Value: "made-up-synced-token"}},
		"whole":  {"USER": {Value: "made-up-whole-USER"}, "PASSWORD": {Value: "made-up-whole-PASSWORD"}},
	}))
	g.Expect(s.Remarks).To(BeEmpty())
}
