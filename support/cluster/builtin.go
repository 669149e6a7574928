package cluster

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Kubernetes's own kinds of workload, as far as the suite waits for them.
const (
	Deployment  = "Deployment"
	StatefulSet = "StatefulSet"
	ReplicaSet  = "ReplicaSet"
	Pod         = "Pod"
	Job         = "Job"
)

var builtInVersions = map[string]string{Deployment: "apps/v1", StatefulSet: "apps/v1", ReplicaSet: "apps/v1", Pod: "v1", Job: "batch/v1"}

// IsBuiltInWorkload is true for an object of one of those kinds, and not for another maker's kind of the same name.
func (b *Bundle) IsBuiltInWorkload(name string) bool { return IsBuiltIn(b.objects[name]) }

// IsBuiltIn is IsBuiltInWorkload for an object outside a bundle.
func IsBuiltIn(object *unstructured.Unstructured) bool {
	return builtInVersions[object.GetKind()] == object.GetAPIVersion()
}

// OwnedPods lists the pods of a built-in workload. It goes by their owner, since a Job's pods often have a Deployment's labels.
func (r Ref) OwnedPods(ctx context.Context) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := r.client.List(ctx, &pods, client.InNamespace(r.Namespace))
	return slices.DeleteFunc(pods.Items, func(pod corev1.Pod) bool { return !r.owns(pod) }), err
}

func (r Ref) owns(pod corev1.Pod) bool {
	owner := metav1.GetControllerOf(&pod)
	switch {
	case r.Kind == Pod:
		return pod.Name == r.Name
	case owner == nil:
		return false
	case r.Kind == Deployment:
		return owner.Kind == ReplicaSet && owner.Name == r.Name+"-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	}
	return owner.Kind == r.Kind && owner.Name == r.Name
}

// IsReady reports whether a pod has the Ready condition.
func IsReady(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
