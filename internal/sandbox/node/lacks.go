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
		sources := projections(volume)
		if sources == nil && volume.EmptyDir == nil && volume.PersistentVolumeClaim == nil || slices.ContainsFunc(sources, isForeign) {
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
	case slices.ContainsFunc(c.Env, func(v corev1.EnvVar) bool { return v.ValueFrom != nil && v.ValueFrom.FileKeyRef != nil }):
		return "a variable from fileKeyRef: it has secretKeyRef, configMapKeyRef, fieldRef and resourceFieldRef"
	}
	return ""
}

func isForeign(source corev1.VolumeProjection) bool {
	return source.ServiceAccountToken == nil && source.ConfigMap == nil && source.Secret == nil && source.DownwardAPI == nil
}
