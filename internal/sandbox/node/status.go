package node

import (
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Most pods are ready by then. Each status costs the control plane and the gateway a round of work.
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
			if left := time.Until(p.started.Add(startReportDelay)); left > 0 && !p.serving() {
				delayed = time.After(left)
				continue
			}
		}
		delayed = nil
		p.insist(func(ctx context.Context) error {
			patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": p.UID}, "status": p.status()})
			if err == nil {
				_, err = p.node.Client.CoreV1().Pods(p.Namespace).Patch(ctx, p.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
			}
			return err
		})
	}
}

func (p *pod) status() corev1.PodStatus {
	p.mu.Lock()
	defer p.mu.Unlock()
	status := corev1.PodStatus{
		Phase: corev1.PodRunning, HostIP: "127.0.0.1", PodIP: p.ip, PodIPs: []corev1.PodIP{{IP: p.ip}}, StartTime: &p.started,
	}
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()}
	neverRan, finished, failed := false, 0, false
	for _, c := range p.containers {
		if c.init {
			status.InitContainerStatuses = append(status.InitContainerStatuses, *c.status.DeepCopy())
		} else {
			status.ContainerStatuses = append(status.ContainerStatuses, *c.status.DeepCopy())
		}
		if !c.status.Ready {
			ready.Status = corev1.ConditionFalse
		}
		neverRan = neverRan || c.runs == 0
		if ended := c.status.State.Terminated; ended != nil {
			finished++
			failed = failed || ended.ExitCode != 0
		}
	}
	switch {
	case failed && (neverRan || finished == len(p.containers)):
		status.Phase = corev1.PodFailed
	case finished == len(p.containers):
		status.Phase = corev1.PodSucceeded
	case neverRan:
		status.Phase = corev1.PodPending
	}
	status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: p.started}, ready}
	return status
}
