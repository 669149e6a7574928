package manifest

import (
	corev1 "k8s.io/api/core/v1"
)

// Images gives the image and its pull policy for each container of a workload that names one.
func (o Object) Images() (containers []corev1.Container) {
	written := []any{o.Field("spec", "container")}
	for _, pod := range [][]string{{"spec"}, {"spec", "podSpec"}, {"spec", "template", "spec"}} {
		for _, list := range []string{"initContainers", "containers"} {
			items, _ := o.Field(append(pod, list)...).([]any)
			written = append(written, items...)
		}
	}
	for _, item := range written {
		container, _ := item.(fields)
		image, _ := container["image"].(string)
		policy, _ := container["imagePullPolicy"].(string)
		if image != "" {
			containers = append(containers, corev1.Container{Image: image, ImagePullPolicy: corev1.PullPolicy(policy)})
		}
	}
	return containers
}
