package node

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

func TestAContainersVariables(t *testing.T) {
	type env = map[string]string
	tests := map[string]struct {
		fields string
		want   env
	}{
		"a reference sees only earlier variables": {
			"env: [{name: A, value: $(B)}, {name: B, value: b}, {name: C, value: $(B)-$$(B)}]",
			env{"A": "$(B)", "B": "b", "C": "b-$(B)"},
		},
		"the last of a name wins": {"env: [{name: A, value: a}, {name: A, value: $(A)b}]", env{"A": "ab"}},
		"all of a ConfigMap":      {"envFrom: [{configMapRef: {name: config}}]", env{"color": "red", "raw": "$(color)"}},
		"a prefix":                {"envFrom: [{secretRef: {name: secret}, prefix: S_}]", env{"S_color": "blue"}},
		"a later source wins":     {"envFrom: [{configMapRef: {name: config}}, {secretRef: {name: secret}}]", env{"color": "blue", "raw": "$(color)"}},
		"env wins over envFrom":   {"env: [{name: color, value: dark $(color)}], envFrom: [{secretRef: {name: secret}}]", env{"color": "dark blue"}},
		"a Secret's key":          {"env: [{name: A, valueFrom: {secretKeyRef: {name: secret, key: color}}}]", env{"A": "blue"}},
		"a ConfigMap's key is not expanded": {
			"env: [{name: color, value: c}, {name: A, valueFrom: {configMapKeyRef: {name: config, key: raw}}}]",
			env{"color": "c", "A": "$(color)"},
		},
		"missing optional sources": {"envFrom: [{configMapRef: {name: gone, optional: true}}, {secretRef: {name: gone, optional: true}}]", env{}},
		"missing optional keys set nothing": {
			`env: [{name: A, value: kept},
				{name: A, valueFrom: {secretKeyRef: {name: secret, key: gone, optional: true}}},
				{name: B, valueFrom: {configMapKeyRef: {name: gone, key: color, optional: true}}}]`,
			env{"A": "kept"},
		},
		"a field of the pod": {"env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}, {name: B, value: $(A)!}]", env{"A": "demo", "B": "demo!"}},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(testContainer(t, test.fields).resolveEnv()).To(Equal(test.want))
		})
	}
}

func TestAVariableThatCannotBeResolved(t *testing.T) {
	tests := map[string]string{
		"envFrom: [{configMapRef: {name: gone}}]":                                                      `configmaps "gone" not found`,
		"envFrom: [{secretRef: {name: gone, optional: false}}]":                                        `secrets "gone" not found`,
		"env: [{name: A, valueFrom: {secretKeyRef: {name: gone, key: color}}}]":                        `variable A: secrets "gone" not found`,
		"env: [{name: A, valueFrom: {secretKeyRef: {name: secret, key: gone}}}]":                       "variable A: no key gone in Secret secret",
		"env: [{name: A, valueFrom: {configMapKeyRef: {name: config, key: gone}}}]":                    "variable A: no key gone in ConfigMap config",
		"env: [{name: A, valueFrom: {resourceFieldRef: {containerName: gone, resource: limits.cpu}}}]": "variable A: the pod has no container gone",
	}
	for fields, want := range tests {
		_, err := testContainer(t, fields).resolveEnv()
		NewWithT(t).Expect(err).To(MatchError(want))
	}
}

func TestAPodsFields(t *testing.T) {
	p := testPod(t, "containers: [{name: main}]")
	for path, want := range map[string]string{
		"metadata.name":                "demo",
		"metadata.namespace":           "ns",
		"metadata.uid":                 "pod-uid",
		"metadata.labels":              "app=\"agent\"\ntier=\"back\"",
		"metadata.labels['app']":       "agent",
		"metadata.labels['gone']":      "",
		"metadata.annotations":         `note="say \"hi\""`,
		"metadata.annotations['note']": `say "hi"`,
		"spec.nodeName":                "sandbox",
		"spec.serviceAccountName":      "default",
		"status.podIP":                 "10.0.0.7",
		"status.podIPs":                "10.0.0.7",
		"status.hostIP":                "127.0.0.1",
		"status.hostIPs":               "127.0.0.1",
	} {
		NewWithT(t).Expect(p.field(path)).To(Equal(want), path)
	}
}

func TestAContainersResources(t *testing.T) {
	for selector, want := range map[string]string{
		"resource: requests.cpu":                                     "1",
		"resource: requests.cpu, divisor: 1m":                        "250",
		"resource: requests.memory":                                  "0",
		"resource: limits.memory":                                    "1572864",
		"resource: limits.memory, divisor: 1Mi":                      "2",
		"resource: limits.cpu":                                       "2",
		"resource: limits.memory, divisor: 1Gi, containerName: side": "8",
	} {
		p := testPod(t, `containers: [{name: side}, {name: main, resources: {requests: {cpu: 250m}, limits: {memory: 1536Ki}},
			env: [{name: A, valueFrom: {resourceFieldRef: {`+selector+`}}}]}]`)
		NewWithT(t).Expect(p.containerNamed("main").resolveEnv()).To(Equal(map[string]string{"A": want}), selector)
	}
}

func TestWhetherAnAccountsTokenIsMounted(t *testing.T) {
	tests := []struct {
		spec, account string
		mounted       bool
	}{
		{"", "default", true},
		{"automountServiceAccountToken: false", "default", false},
		{"serviceAccountName: unmounted", "unmounted", false},
		{"serviceAccountName: unmounted, automountServiceAccountToken: true", "unmounted", true},
	}
	g := NewWithT(t)
	for _, test := range tests {
		token, mounted, err := testPod(t, test.spec).accountToken()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(token).To(Equal(test.account + " [] 2592000s"))
		g.Expect(mounted).To(Equal(test.mounted), test.spec)
	}
	_, _, err := testPod(t, "serviceAccountName: gone").accountToken()
	g.Expect(err).To(MatchError(isolation.ErrNoAccount))
}
