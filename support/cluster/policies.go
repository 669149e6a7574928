package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// OperatorPolicies says which ways the operator's NetworkPolicies close a workload to other pods.
// KAOS makes them when its authorization is on.
type OperatorPolicies struct {
	Ingress, Egress bool
	// Unseen is true if this user may not list policies.
	Unseen bool
}

// Any is true if there is such a policy.
func (p OperatorPolicies) Any() bool { return p.Ingress || p.Egress }

// OperatorPolicies reads those of a workload that has its endpoint.
func (r Ref) OperatorPolicies(ctx context.Context) (found OperatorPolicies, err error) {
	var policies networkingv1.NetworkPolicyList
	err = r.client.List(ctx, &policies, client.InNamespace(r.Namespace))
	if apierrors.IsForbidden(err) {
		return OperatorPolicies{Unseen: true}, nil
	}
	for _, policy := range policies.Items {
		if owner := metav1.GetControllerOf(&policy); owner != nil && owner.Kind == r.Kind && owner.Name == r.Name {
			found.Ingress = found.Ingress || slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeIngress)
			found.Egress = found.Egress || slices.Contains(policy.Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
	return found, err
}

// IsForAWorkload is true for a policy that goes with one of KAOS's resources, and so is not the cluster's own.
func IsForAWorkload(policy networkingv1.NetworkPolicy) bool {
	return slices.ContainsFunc(policy.OwnerReferences, func(owner metav1.OwnerReference) bool {
		return strings.HasPrefix(owner.APIVersion, kinds.Group+"/")
	})
}

// LetThrough adds a policy to the operator's for one workload, which lets the suite's own pods through. It goes with that workload.
// Those pods are all of the run's, or in a scenario the MCPServer that proxy names.
func (b *Bundle) LetThrough(ctx context.Context, name string, closed OperatorPolicies, proxy string) error {
	ref := b.Ref(name)
	// KAOS gives a hidden agent no policy, so ours would close it.
	if !closed.Any() || !ref.IsWorkload() || b.Field(name, "spec", "agentNetwork", "expose") == false {
		return nil
	}
	owner, err := ref.Object(ctx)
	if err != nil {
		return err
	}
	policy := networkingv1.NetworkPolicy{
		TypeMeta: metav1.TypeMeta{APIVersion: networkingv1.SchemeGroupVersion.String(), Kind: "NetworkPolicy"},
		ObjectMeta: metav1.ObjectMeta{
			Name: "kaos-acceptance-" + ref.ChildName(), Namespace: ref.Namespace,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: kaosVersion.String(), Kind: ref.Kind, Name: ref.Name, UID: owner.GetUID()}},
		},
		Spec: closed.opening(ref, ownPods(ref, b.Namespace.Run, proxy)),
	}
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&policy) // an API type always converts
	if err := b.Namespace.ApplyStrictly(ctx, b.Namespace.claim(&unstructured.Unstructured{Object: content})); err != nil {
		return fmt.Errorf("letting the suite's pods through the operator's NetworkPolicy for %s: %w", ref, err)
	}
	return nil
}

// ownPods gives the pods that a workload must be able to call, and be called by.
func ownPods(workload Ref, run, proxy string) []networkingv1.NetworkPolicyPeer {
	neighbours := networkingv1.NetworkPolicyPeer{PodSelector: &metav1.LabelSelector{}}
	switch {
	case proxy == "":
		otherProcesses := &metav1.LabelSelector{MatchLabels: map[string]string{RunLabel: run}}
		return []networkingv1.NetworkPolicyPeer{neighbours, {NamespaceSelector: otherProcesses}}
	case workload.Kind == MCPServer && workload.Name == proxy:
		return []networkingv1.NetworkPolicyPeer{neighbours}
	}
	return []networkingv1.NetworkPolicyPeer{{PodSelector: new(Ref{Kind: MCPServer, Name: proxy}.podSelector())}}
}

// opening names only the ways that are closed, since naming another would close it.
func (p OperatorPolicies) opening(workload Ref, peers []networkingv1.NetworkPolicyPeer) networkingv1.NetworkPolicySpec {
	spec := networkingv1.NetworkPolicySpec{PodSelector: workload.podSelector()}
	if p.Ingress {
		spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeIngress)
		spec.Ingress = []networkingv1.NetworkPolicyIngressRule{{From: peers}}
	}
	if p.Egress {
		spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		spec.Egress = []networkingv1.NetworkPolicyEgressRule{{To: peers}}
	}
	return spec
}

func (r Ref) podSelector() metav1.LabelSelector {
	return metav1.LabelSelector{MatchLabels: map[string]string{"app": r.kind().Prefix(), r.kind().Prefix(): r.Name}}
}
