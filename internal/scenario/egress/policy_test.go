package egress

import (
	"context"
	"errors"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"sigs.k8s.io/yaml"
)

func asYAML(value any) []byte {
	text, _ := yaml.Marshal(value)
	return text
}

func fromYAML[T any](text string) (value T) {
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

var services = map[string]string{
	"data/db": `{clusterIPs: [10.96.0.7], selector: {app: db},
  ports: [{protocol: TCP, port: 80, targetPort: sql}, {protocol: TCP, port: 9, targetPort: 9}]}`,
	"data/set":           `{clusterIP: None, clusterIPs: [None], selector: {app: set}}`,
	"data/alias":         `{type: ExternalName, externalName: api.example}`,
	"data/empty":         `{clusterIP: None, clusterIPs: [None], ports: [{protocol: TCP, port: 1}]}`,
	"default/kubernetes": `{clusterIPs: [10.96.0.1], ports: [{name: https, protocol: TCP, port: 443, targetPort: 6443}]}`,
}

var resolver = Resolver{
	Services: func(_ context.Context, namespace, name string) ([]corev1.Service, error) {
		spec, found := services[namespace+"/"+name]
		if !found {
			return nil, nil
		}
		return fromYAML[[]corev1.Service]("[{metadata: {namespace: " + namespace + ", name: " + name + "}, spec: " + spec + "}]"), nil
	},
	Endpoints: func(_ context.Context, service corev1.Service) ([]discoveryv1.EndpointSlice, error) {
		if service.Name != "kubernetes" {
			return nil, nil
		}
		const endpoints = `[{endpoints: [{addresses: [192.0.2.9]}], ports: [{name: https, port: 6443}, {name: other, port: 1}]}]`
		return fromYAML[[]discoveryv1.EndpointSlice](endpoints), nil
	},
	Addresses: func(_ context.Context, name string) ([]netip.Addr, error) {
		switch name {
		case "api.example":
			return parseAddresses([]string{"2001:db8::1", "::ffff:192.0.2.1"}), nil
		case "here.example":
			return parseAddresses([]string{"127.0.0.1"}), nil
		}
		return nil, errors.New("no such host")
	},
}

func TestByDefaultOnlyDNSLeavesTheNamespace(t *testing.T) {
	g := NewWithT(t)
	policies := Rules{}.Policies()
	g.Expect(policies).To(HaveLen(1))
	g.Expect(asYAML(policies[0].Spec)).To(MatchYAML(`
podSelector: {}
policyTypes: [Egress]
egress:
  - to: [{podSelector: {}}]
  - ports: [{protocol: UDP, port: 53}, {protocol: TCP, port: 53}]
  - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}}]
    ports: [{protocol: UDP, port: 5353}, {protocol: TCP, port: 5353}]`))
}

func TestOnlyTheNamedStoresAndModelsAreExempt(t *testing.T) {
	const stores = `{key: memorystore, operator: NotIn, values: [a, b]}`
	const models = `{key: modelapi, operator: NotIn, values: [m]}`
	for want, rules := range map[string]Rules{
		stores:                 {Stores: []string{"a", "b"}},
		models:                 {Models: []string{"m"}},
		stores + ", " + models: {Stores: []string{"a", "b"}, Models: []string{"m"}},
	} {
		NewWithT(t).Expect(asYAML(rules.Policies()[0].Spec.PodSelector)).To(MatchYAML("matchExpressions: [" + want + "]"))
	}
}

func TestOnlyItsClientsReachTheAPIServer(t *testing.T) {
	g := NewWithT(t)
	server, err := resolver.Service(t.Context(), APIServer)
	g.Expect(err).NotTo(HaveOccurred())
	policies := Rules{APIClients: []string{"cluster"}, APIServer: server}.Policies()
	g.Expect(policies).To(HaveLen(2))
	g.Expect(policies[0]).To(Equal(Rules{}.Policies()[0]))
	g.Expect(asYAML(policies[1].Spec)).To(MatchYAML(`
podSelector: {matchExpressions: [{key: mcpserver, operator: In, values: [cluster]}]}
policyTypes: [Egress]
egress:
  - {to: [{ipBlock: {cidr: 10.96.0.1/32}}], ports: [{protocol: TCP, port: 443}]}
  - {to: [{ipBlock: {cidr: 192.0.2.9/32}}], ports: [{protocol: TCP, port: 6443}]}`))
}

func TestEachAllowedHostBecomesItsRules(t *testing.T) {
	const inData = `namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: data}}`
	const outside = `to: [{ipBlock: {cidr: 192.0.2.1/32}}, {ipBlock: {cidr: "2001:db8::1/128"}}]`
	const db = `[{to: [{ipBlock: {cidr: 10.96.0.7/32}}], ports: [{protocol: TCP, port: 80}]},
  {to: [{` + inData + `, podSelector: {matchLabels: {app: db}}}], ports: [{protocol: TCP, port: sql}]}]`
	for host, want := range map[string]string{
		"192.0.2.5":                     `[{to: [{ipBlock: {cidr: 192.0.2.5/32}}]}]`,
		"[2001:db8::5]:25":              `[{to: [{ipBlock: {cidr: "2001:db8::5/128"}}], ports: [{protocol: TCP, port: 25}]}]`,
		"API.example:443":               `[{` + outside + `, ports: [{protocol: TCP, port: 443}]}]`,
		"alias.data":                    `[{` + outside + `}]`,
		"db.data:80":                    db,
		"db.data.svc.cluster.local.:80": db,
		"set-0.set.data.svc:7":          `[{to: [{` + inData + `, podSelector: {matchLabels: {app: set}}}], ports: [{protocol: TCP, port: 7}]}]`,
		"empty.data":                    `[]`,
	} {
		t.Run(host, func(t *testing.T) {
			g := NewWithT(t)
			allowed, err := resolver.Host(t.Context(), host)
			g.Expect(err).NotTo(HaveOccurred())
			always := len(Rules{}.Policies()[0].Spec.Egress)
			g.Expect(asYAML(Rules{Allowed: allowed}.Policies()[0].Spec.Egress[always:])).To(MatchYAML(want))
		})
	}
}

func TestAHostThatNoPodCouldReachIsRefused(t *testing.T) {
	for host, want := range map[string]string{
		"127.0.0.1:8080":    "loopback",
		"[::1]":             "loopback",
		"0.0.0.0":           "loopback",
		"localhost:80":      "loopback",
		"here.example":      "loopback",
		"api.example:0":     "a port is from 1 to 65535",
		"api.example:70000": "a port is from 1 to 65535",
		"db":                "NAME.NAMESPACE",
		"absent.data.svc":   "no such Service",
		"db.data:81":        "has no port 81",
	} {
		_, err := resolver.Host(t.Context(), host)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)), host)
	}
}
