package node

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A pod that is not ready reports nothing for this long after its start. Most are ready by then,
// and each status costs the control plane and the gateway a round of work.
const startReportDelay = time.Second

// reportStatus publishes the latest status after each change, until the pod stops.
func (p *pod) reportStatus() {
	var delayed <-chan time.Time
	for {
		select {
		case <-p.alive.Done():
			return
		case <-delayed:
		case <-p.changed:
			left := time.Until(p.started.Add(startReportDelay))
			if left > 0 && !p.serving() {
				delayed = time.After(left)
				continue
			}
		}
		delayed = nil
		p.retry(p.patchStatus)
	}
}

// patchStatus names the UID, so that it cannot land on a newer pod of the same name.
func (p *pod) patchStatus(ctx context.Context) error {
	patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": p.UID}, "status": p.status()})
	if err != nil {
		return err
	}
	_, err = p.node.Client.Pods(p.Namespace).Patch(ctx, p.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return err
}

func (p *pod) status() corev1.PodStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	ready := corev1.ConditionFalse
	if p.allReady() {
		ready = corev1.ConditionTrue
	}
	status := corev1.PodStatus{
		Phase:     phaseOf(p.containers),
		HostIP:    hostIP,
		PodIP:     p.ip,
		PodIPs:    []corev1.PodIP{{IP: p.ip}},
		StartTime: &p.started,
		Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: p.started},
			{Type: corev1.PodReady, Status: ready, LastTransitionTime: metav1.Now()},
		},
	}
	for _, c := range p.containers {
		if c.init {
			status.InitContainerStatuses = append(status.InitContainerStatuses, *c.status.DeepCopy())
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, *c.status.DeepCopy())
		}
	}
	return status
}

// phaseOf decides as a kubelet does. A container that will be restarted is Waiting here, never Terminated.
func phaseOf(containers []*container) corev1.PodPhase {
	some := func(test func(*container) bool) bool { return slices.ContainsFunc(containers, test) }
	switch {
	case some(func(c *container) bool { return c.init && c.failed() }):
		return corev1.PodFailed
	case some(func(c *container) bool { return c.runs == 0 }):
		return corev1.PodPending
	case some(func(c *container) bool { return c.status.State.Terminated == nil }):
		return corev1.PodRunning
	case some((*container).failed):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}
