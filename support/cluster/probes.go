package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// endedByProbe describes the probe for which the kubelet restarts a container, or is "". Only an event tells that from a crash.
func (c *Client) endedByProbe(ctx context.Context, pod corev1.Pod, name string) string {
	i := slices.IndexFunc(pod.Spec.Containers, func(container corev1.Container) bool { return container.Name == name })
	if i < 0 {
		return ""
	}
	container := pod.Spec.Containers[i]
	var events corev1.EventList
	about := client.MatchingFields{"involvedObject.uid": string(pod.UID), "reason": "Killing"}
	_ = c.List(ctx, &events, client.InNamespace(pod.Namespace), about) // without them it passes for a crash
	for kind, probe := range map[string]*corev1.Probe{"liveness": container.LivenessProbe, "startup": container.StartupProbe} {
		failed := func(event corev1.Event) bool { return strings.Contains(event.Message, name+" failed "+kind+" probe") }
		if probe != nil && slices.ContainsFunc(events.Items, failed) {
			return fmt.Sprintf("its %s probe, %s", kind, describeProbe(container, probe))
		}
	}
	return ""
}

// WhyUnready describes the first container that runs and does not pass its readiness probe, or is "".
func (c *Client) WhyUnready(ctx context.Context, pods []corev1.Pod) string {
	for _, pod := range pods {
		for _, container := range pod.Spec.Containers {
			isUnready := func(s corev1.ContainerStatus) bool {
				return s.Name == container.Name && s.State.Running != nil && !s.Ready
			}
			if container.ReadinessProbe != nil && slices.ContainsFunc(pod.Status.ContainerStatuses, isUnready) {
				log, _ := c.Log(ctx, pod, container.Name, false, shownLogLines) // the probe alone is still a cause
				return fmt.Sprintf("pod %s waits for its readiness probe, %s. Its log ends:\n%s", pod.Name, describeProbe(container, container.ReadinessProbe), log)
			}
		}
	}
	return ""
}

func describeProbe(container corev1.Container, probe *corev1.Probe) string {
	number := func(port string) string {
		for _, declared := range container.Ports {
			if declared.Name == port {
				return fmt.Sprint(declared.ContainerPort)
			}
		}
		return port
	}
	switch {
	case probe.HTTPGet != nil:
		return fmt.Sprintf("which got no good answer for %s on port %s", probe.HTTPGet.Path, number(probe.HTTPGet.Port.String()))
	case probe.TCPSocket != nil:
		return "which found nothing listening on port " + number(probe.TCPSocket.Port.String())
	case probe.GRPC != nil:
		return fmt.Sprint("which got no good answer by gRPC on port ", probe.GRPC.Port)
	}
	return fmt.Sprintf("whose command %q failed", probe.Exec.Command)
}
