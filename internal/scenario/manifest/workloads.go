package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

var claimName = regexp.MustCompile(`"claimName":"([^"]+)"`)

// IsWorkload is true for a KAOS resource, and for an object of Kubernetes's own whose pods a scenario waits for.
func (o Object) IsWorkload() bool {
	isKAOS := o.GroupVersionKind().Group == kinds.Group && slices.Contains(kinds.Names(), o.GetKind())
	return isKAOS || cluster.IsBuiltIn(o.Unstructured)
}

func (o Object) specText() string {
	text, _ := json.Marshal(o.Field("spec")) // it was read as JSON
	return string(text)
}

// Claims names the PersistentVolumeClaims that a workload mounts, but not those of a StatefulSet's templates.
func (o Object) Claims() (names []string) {
	for _, found := range claimName.FindAllStringSubmatch(o.specText(), -1) {
		names = append(names, found[1])
	}
	return names
}

// ServicesOf gives the Services that lead to the pods of a built-in workload.
func (s *Set) ServicesOf(workload Object) (services []Object) {
	podLabels, _, _ := unstructured.NestedStringMap(workload.Object, "spec", "template", "metadata", "labels")
	if workload.GetKind() == cluster.Pod {
		podLabels = workload.GetLabels()
	}
	for _, service := range s.All("Service") {
		selector, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
		if len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(podLabels)) {
			services = append(services, service)
		}
	}
	return services
}

// JobsFor lists the keys of the Jobs that may have filled a workload: those that share a claim with it, or name one of its Services.
func (s *Set) JobsFor(workload Object) (keys []string) {
	if workload.GetKind() == cluster.Job {
		return nil
	}
	for _, job := range s.All(cluster.Job) {
		sharesClaim := slices.ContainsFunc(job.Claims(), func(name string) bool { return slices.Contains(workload.Claims(), name) })
		namesService := slices.ContainsFunc(s.ServicesOf(workload), func(service Object) bool { return s.hasHost(job, service.GetName()) })
		if job.IsWorkload() && (sharesClaim || namesService) {
			keys = append(keys, job.Key())
		}
	}
	return keys
}

// hasHost reports whether a workload, or a ConfigMap or a Secret that it names, has a host's name as a word.
func (s *Set) hasHost(workload Object, host string) (has bool) {
	word := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(host) + `($|[^\w-])`)
	spec := workload.specText()
	for _, o := range s.Objects {
		isSource := (o.GetKind() == "ConfigMap" || o.GetKind() == "Secret") && strings.Contains(spec, `"`+o.GetName()+`"`)
		if !isSource && o.Key() != workload.Key() {
			continue
		}
		relocate.EachText(o.DeepCopy(), func(key, text string) string {
			has = has || key != "name" && key != "image" && word.MatchString(text)
			return text
		})
	}
	return has
}

// TCPPorts lists those of a Service.
func (o Object) TCPPorts() (numbers []any) {
	ports, _ := o.Field("spec", "ports").([]any)
	for _, item := range ports {
		if port, _ := item.(map[string]any); port["protocol"] == nil || port["protocol"] == "TCP" {
			numbers = append(numbers, port["port"])
		}
	}
	return numbers
}
