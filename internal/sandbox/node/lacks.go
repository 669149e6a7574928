package node

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// lack names the first thing that the container asks for and this node cannot do, or is "".
func (c *container) lack() string {
	if c.pod.sandboxErr != nil {
		return "this pod: " + c.pod.sandboxErr.Error()
	}
	for _, volume := range c.pod.Spec.Volumes {
		if !canMount(volume) {
			return fmt.Sprintf("volume %s: it mounts only configMap, secret, downwardAPI, projected, emptyDir and persistentVolumeClaim", volume.Name)
		}
	}
	for _, probe := range []*corev1.Probe{c.StartupProbe, c.ReadinessProbe, c.LivenessProbe} {
		if probe != nil && probe.GRPC != nil {
			return "a grpc probe: it has httpGet, tcpSocket and exec"
		}
	}
	switch {
	case c.init && c.RestartPolicy != nil:
		return "the sidecar " + c.Name + ": list it under containers"
	case c.Lifecycle != nil && c.Lifecycle.PostStart != nil:
		return "a postStart hook: an init container can do its work"
	case slices.ContainsFunc(c.Env, isFromFile):
		return "a variable from fileKeyRef: it has secretKeyRef, configMapKeyRef, fieldRef and resourceFieldRef"
	}
	return ""
}

func canMount(volume corev1.Volume) bool {
	if volume.EmptyDir != nil || volume.PersistentVolumeClaim != nil {
		return true
	}
	sources := projections(volume)
	for _, source := range sources {
		if !canProject(source) {
			return false
		}
	}
	return sources != nil
}

func canProject(source corev1.VolumeProjection) bool {
	return source.ServiceAccountToken != nil || source.ConfigMap != nil || source.Secret != nil || source.DownwardAPI != nil
}

func isFromFile(variable corev1.EnvVar) bool {
	return variable.ValueFrom != nil && variable.ValueFrom.FileKeyRef != nil
}
