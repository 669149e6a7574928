// Package egress keeps a scenario's copy inside its namespace on a cluster, and checks that the cluster enforces that.
package egress

import (
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// Name is the policy that closes the namespace.
const Name = "kaos-acceptance-egress"

// A Destination is some pods of another namespace, or some addresses.
type Destination struct {
	Namespace string
	Pods      map[string]string
	Addresses []netip.Addr
	// Ports is empty for all.
	Ports []networkingv1.NetworkPolicyPort
}

// Rules say what may leave a namespace, beside DNS.
type Rules struct {
	Allowed []Destination
	// Stores and Models name the MemoryStores and the ModelAPIs that may reach anything.
	Stores, Models []string
	// APIClients name the MCPServers that may reach APIServer.
	APIClients []string
	APIServer  []Destination
}

// Policies gives the NetworkPolicies that say so.
func (r Rules) Policies() []networkingv1.NetworkPolicy {
	var confined metav1.LabelSelector
	if len(r.Stores) > 0 {
		confined.MatchExpressions = append(confined.MatchExpressions, podsOf(cluster.MemoryStore, metav1.LabelSelectorOpNotIn, r.Stores))
	}
	if len(r.Models) > 0 {
		confined.MatchExpressions = append(confined.MatchExpressions, podsOf(cluster.ModelAPI, metav1.LabelSelectorOpNotIn, r.Models))
	}
	always := []networkingv1.NetworkPolicyEgressRule{
		{To: []networkingv1.NetworkPolicyPeer{{PodSelector: &metav1.LabelSelector{}}}},
		// To any address, since a node's own DNS cache is no pod.
		{Ports: dnsPorts(53)},
		{To: []networkingv1.NetworkPolicyPeer{{NamespaceSelector: namespaceNamed("openshift-dns")}}, Ports: dnsPorts(5353)},
	}
	policies := []networkingv1.NetworkPolicy{egressPolicy(Name, confined, append(always, rulesTo(r.Allowed)...))}
	if len(r.APIClients) > 0 {
		clients := podsOf(cluster.MCPServer, metav1.LabelSelectorOpIn, r.APIClients)
		selector := metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{clients}}
		policies = append(policies, egressPolicy(Name+"-api-server", selector, rulesTo(r.APIServer)))
	}
	return policies
}

func egressPolicy(name string, pods metav1.LabelSelector, rules []networkingv1.NetworkPolicyEgressRule) networkingv1.NetworkPolicy {
	policy := newPolicy(name, pods, networkingv1.PolicyTypeEgress)
	policy.Spec.Egress = rules
	return policy
}

func newPolicy(name string, pods metav1.LabelSelector, direction networkingv1.PolicyType) networkingv1.NetworkPolicy {
	return networkingv1.NetworkPolicy{
		TypeMeta:   metav1.TypeMeta{APIVersion: networkingv1.SchemeGroupVersion.String(), Kind: "NetworkPolicy"},
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       networkingv1.NetworkPolicySpec{PodSelector: pods, PolicyTypes: []networkingv1.PolicyType{direction}},
	}
}

func rulesTo(destinations []Destination) (rules []networkingv1.NetworkPolicyEgressRule) {
	for _, d := range destinations {
		var peers []networkingv1.NetworkPolicyPeer
		if d.Namespace != "" {
			pods := &metav1.LabelSelector{MatchLabels: d.Pods}
			peers = append(peers, networkingv1.NetworkPolicyPeer{NamespaceSelector: namespaceNamed(d.Namespace), PodSelector: pods})
		}
		for _, address := range d.Addresses {
			block := &networkingv1.IPBlock{CIDR: netip.PrefixFrom(address, address.BitLen()).String()}
			peers = append(peers, networkingv1.NetworkPolicyPeer{IPBlock: block})
		}
		if len(peers) > 0 { // a rule with no peer allows every address
			rules = append(rules, networkingv1.NetworkPolicyEgressRule{To: peers, Ports: d.Ports})
		}
	}
	return rules
}

func podsOf(kind string, operator metav1.LabelSelectorOperator, names []string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: kinds.Named(kind).Prefix(), Operator: operator, Values: names}
}

func namespaceNamed(name string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: name}}
}

func dnsPorts(number int32) []networkingv1.NetworkPolicyPort {
	return []networkingv1.NetworkPolicyPort{
		port(corev1.ProtocolUDP, intstr.FromInt32(number)),
		port(corev1.ProtocolTCP, intstr.FromInt32(number)),
	}
}

func port(protocol corev1.Protocol, number intstr.IntOrString) networkingv1.NetworkPolicyPort {
	return networkingv1.NetworkPolicyPort{Protocol: &protocol, Port: &number}
}

// Objects gives policies as a bundle takes them.
func Objects(policies ...networkingv1.NetworkPolicy) (objects []*unstructured.Unstructured) {
	for _, policy := range policies {
		content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&policy) // an API type always converts
		objects = append(objects, &unstructured.Unstructured{Object: content})
	}
	return objects
}
