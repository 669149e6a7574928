package node

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// capacity is the limit of a container that sets none. Nothing enforces it.
var capacity = corev1.ResourceList{
	corev1.ResourceCPU: resource.MustParse("2"), corev1.ResourceMemory: resource.MustParse("8Gi"), corev1.ResourceEphemeralStorage: resource.MustParse("8Gi"),
}

// downward gives a field of the pod, or a resource of the container that is named or else of the one that asks.
func (p *pod) downward(field *corev1.ObjectFieldSelector, amount *corev1.ResourceFieldSelector, asking string) (string, error) {
	if field != nil {
		return p.field(field.FieldPath), nil
	}
	name := cmp.Or(amount.ContainerName, asking)
	i := slices.IndexFunc(p.containers, func(c *container) bool { return c.Name == name })
	if i < 0 {
		return "", fmt.Errorf("the pod has no container %s", name)
	}
	side, kind, _ := strings.Cut(amount.Resource, ".")
	quantity := p.containers[i].Resources.Requests[corev1.ResourceName(kind)]
	if side == "limits" {
		if quantity = p.containers[i].Resources.Limits[corev1.ResourceName(kind)]; quantity.IsZero() {
			quantity = capacity[corev1.ResourceName(kind)]
		}
	}
	return fmt.Sprint(int64(math.Ceil(float64(quantity.MilliValue()) / float64(cmp.Or(amount.Divisor.MilliValue(), 1000))))), nil
}

// field takes only the paths that the API server allows.
func (p *pod) field(path string) string {
	for name, pairs := range map[string]map[string]string{"metadata.labels": p.Labels, "metadata.annotations": p.Annotations} {
		if key, one := strings.CutPrefix(path, name+"['"); one {
			return pairs[strings.TrimSuffix(key, "']")]
		} else if path == name {
			var lines []string
			for _, key := range slices.Sorted(maps.Keys(pairs)) {
				lines = append(lines, fmt.Sprintf("%s=%q", key, pairs[key]))
			}
			return strings.Join(lines, "\n")
		}
	}
	return map[string]string{
		"metadata.name": p.Name, "metadata.namespace": p.Namespace, "metadata.uid": string(p.UID), "spec.nodeName": nodeName,
		"spec.serviceAccountName": p.account(), "status.podIP": p.ip, "status.podIPs": p.ip, "status.hostIP": "127.0.0.1", "status.hostIPs": "127.0.0.1",
	}[path]
}
