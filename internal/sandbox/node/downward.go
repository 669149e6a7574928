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
	corev1.ResourceCPU:              resource.MustParse("2"),
	corev1.ResourceMemory:           resource.MustParse("8Gi"),
	corev1.ResourceEphemeralStorage: resource.MustParse("8Gi"),
}

// downward gives a field of the pod or a resource of a container, whichever selector is not nil.
func (p *pod) downward(field *corev1.ObjectFieldSelector, amount *corev1.ResourceFieldSelector, defaultContainer string) (string, error) {
	if field != nil {
		return p.field(field.FieldPath), nil
	}
	return p.resourceField(amount, defaultContainer)
}

// resourceField gives a request or a limit in units of the selector's divisor, rounded up.
func (p *pod) resourceField(selector *corev1.ResourceFieldSelector, defaultContainer string) (string, error) {
	name := cmp.Or(selector.ContainerName, defaultContainer)
	c := p.containerNamed(name)
	if c == nil {
		return "", fmt.Errorf("the pod has no container %s", name)
	}
	quantity := quantityOf(c.Resources, selector.Resource)
	divisor := cmp.Or(selector.Divisor.MilliValue(), 1000)
	units := math.Ceil(float64(quantity.MilliValue()) / float64(divisor))
	return fmt.Sprint(int64(units)), nil
}

// quantityOf takes a path such as "limits.cpu" or "requests.memory".
func quantityOf(resources corev1.ResourceRequirements, path string) resource.Quantity {
	list, rest, _ := strings.Cut(path, ".")
	name := corev1.ResourceName(rest)
	if list == "requests" {
		return resources.Requests[name]
	}
	limit := resources.Limits[name]
	if limit.IsZero() {
		return capacity[name]
	}
	return limit
}

// field takes only the paths that the API server allows.
func (p *pod) field(path string) string {
	if key, found := strings.CutPrefix(path, "metadata.labels['"); found {
		return p.Labels[strings.TrimSuffix(key, "']")]
	}
	if key, found := strings.CutPrefix(path, "metadata.annotations['"); found {
		return p.Annotations[strings.TrimSuffix(key, "']")]
	}
	switch path {
	case "metadata.name":
		return p.Name
	case "metadata.namespace":
		return p.Namespace
	case "metadata.uid":
		return string(p.UID)
	case "metadata.labels":
		return formatPairs(p.Labels)
	case "metadata.annotations":
		return formatPairs(p.Annotations)
	case "spec.nodeName":
		return nodeName
	case "spec.serviceAccountName":
		return p.account()
	case "status.podIP", "status.podIPs":
		return p.ip
	case "status.hostIP", "status.hostIPs":
		return hostIP
	}
	return ""
}

func formatPairs(pairs map[string]string) string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		lines = append(lines, fmt.Sprintf("%s=%q", key, pairs[key]))
	}
	return strings.Join(lines, "\n")
}
