package proxy

import (
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

// Confine makes these the copy's only egress policies. Policies add up, so any other could only allow more.
func (l *Layout) Confine(policies []*unstructured.Unstructured) {
	var kept manifest.Set
	for _, o := range l.Copy.Objects {
		switch {
		case !hasEgress(o):
			kept.Put(o)
		case !hasIngress(o):
			l.Changes = slices.DeleteFunc(l.Changes, func(change string) bool { return strings.HasPrefix(change, o.Key()+" ") })
			l.note(o, "is not applied, since its egress rules would add to the suite's")
		default:
			spec := o.Object["spec"].(fields)
			delete(spec, "egress")
			spec["policyTypes"] = []any{"Ingress"}
			kept.Put(o)
			l.note(o, "has lost its egress rules, since they would add to the suite's")
		}
	}
	for _, policy := range policies {
		kept.Put(manifest.Object{Unstructured: policy})
	}
	l.Copy = kept
}

// hasEgress also knows the policies of a network's own, such as Cilium's and Calico's.
func hasEgress(o manifest.Object) bool {
	rules := format.JSON([]any{o.Field("spec"), o.Field("specs")})
	return strings.HasSuffix(o.GetKind(), "NetworkPolicy") && (strings.Contains(rules, `"egress":`) || strings.Contains(rules, `"Egress"`))
}

// hasIngress is true only for Kubernetes's own kind, which alone is taken apart.
func hasIngress(o manifest.Object) bool {
	types := o.Texts("spec", "policyTypes")
	return o.GroupVersionKind().Group == networkingv1.GroupName && (types == nil || slices.Contains(types, "Ingress"))
}
