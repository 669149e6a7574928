package defects

import (
	"fmt"
	"maps"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// OfUpgrades are defects of a new release, which harm only what an older one left.
var OfUpgrades = []Defect{
	{Name: "crd-loses-field", Effect: "the new Agent CRD has no config.description", About: "keeps every field", dropsField: "config/properties/description"},
	{Name: "selector-changed", Effect: "the new operator selects pods by one more label", About: "is Ready|accepts an edit", write: onDeployment(func(d *appsv1.Deployment) {
		labels := maps.Clone(d.Spec.Selector.MatchLabels)
		labels["app.kubernetes.io/managed-by"] = "kaos"
		d.Spec.Selector.MatchLabels, d.Spec.Template.Labels = labels, labels
	})},
	{Name: "volume-lost", Effect: "the new operator gives a MemoryStore an empty volume", About: "recalls", write: onDeployment(func(d *appsv1.Deployment) {
		for i, volume := range d.Spec.Template.Spec.Volumes {
			if volume.PersistentVolumeClaim != nil {
				d.Spec.Template.Spec.Volumes[i].VolumeSource = corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
			}
		}
	})},
}

func onDeployment(change func(*appsv1.Deployment)) func(desired, _ client.Object, _ *sync.Map) bool {
	return func(desired, _ client.Object, _ *sync.Map) bool {
		deployment, is := desired.(*appsv1.Deployment)
		if is {
			change(deployment)
		}
		return is
	}
}

// CRDPatch gives the definition that the defect changes and a JSON patch for it, or nil.
func (d Defect) CRDPatch() (client.Object, []byte) {
	if d.dropsField == "" {
		return nil, nil
	}
	crd := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}}
	crd.SetName("agents.kaos.tools")
	return crd, fmt.Appendf(nil, `[{"op": "remove", "path": "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/%s"}]`, d.dropsField)
}
