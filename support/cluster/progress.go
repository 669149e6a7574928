package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Progress is how far a built-in workload has come.
type Progress struct {
	// Pods leaves out those that are stopping.
	Pods []corev1.Pod
	// Ended is true for one that has completed, or that asks for no pod.
	Ended bool
	// Pending is nil for one that has ended or whose pods are all ready, and otherwise says why not. It may be hopeless.
	Pending error
}

// Progress reads a built-in workload and its pods.
func (r Ref) Progress(ctx context.Context) (Progress, error) {
	pods, err := r.OwnedPods(ctx)
	if err != nil {
		return Progress{}, err
	}
	pods = slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
	if r.Kind == Job {
		return r.jobProgress(ctx, pods)
	}
	wanted, err := r.replicas(ctx)
	if err != nil {
		return Progress{}, err
	}
	progress := Progress{Pods: pods}
	ready := count(pods, IsReady)
	switch {
	case wanted == 0, r.Kind == Pod && count(pods, hasSucceeded) == 1:
		progress.Ended = true
	case r.Kind == Pod && count(pods, hasFailed) == 1:
		progress.Pending = Hopeless(r.client.failureOf(ctx, pods[0]))
	case ready < wanted:
		progress.Pending = r.troubleOr(ctx, pods, fmt.Errorf("%d of its %d pods are ready", ready, wanted))
	}
	return progress, nil
}

func (r Ref) replicas(ctx context.Context) (int, error) {
	var replicas *int32
	var err error
	switch r.Kind {
	case Deployment:
		var deployment appsv1.Deployment
		err = r.get(ctx, r.Name, &deployment)
		replicas = deployment.Spec.Replicas
	case StatefulSet:
		var set appsv1.StatefulSet
		err = r.get(ctx, r.Name, &set)
		replicas = set.Spec.Replicas
	case ReplicaSet:
		var set appsv1.ReplicaSet
		err = r.get(ctx, r.Name, &set)
		replicas = set.Spec.Replicas
	}
	return int(ptr.Deref(replicas, 1)), err
}

func (r Ref) jobProgress(ctx context.Context, pods []corev1.Pod) (Progress, error) {
	var job batchv1.Job
	if err := r.get(ctx, r.Name, &job); err != nil {
		return Progress{}, err
	}
	progress := Progress{Pods: pods}
	parallelism := int(ptr.Deref(job.Spec.Parallelism, 1))
	if ptr.Deref(job.Spec.Suspend, false) || parallelism == 0 || conditionOf(job, batchv1.JobComplete) != nil {
		progress.Ended = true
		return progress, nil
	}
	progress.Pending = r.troubleOr(ctx, pods, fmt.Errorf("it has not completed; %d of its pods have succeeded", job.Status.Succeeded))
	failed := slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !hasFailed(pod) })
	if len(failed) > 0 && !IsHopeless(progress.Pending) {
		newest := slices.MaxFunc(failed, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		progress.Pending = r.client.failureOf(ctx, newest)
	}
	switch end := conditionOf(job, batchv1.JobFailed); {
	case end != nil:
		progress.Pending = Hopeless(fmt.Errorf("%s: %w", end.Message, progress.Pending))
	case len(failed) >= hopelessRestarts*parallelism: // its remaining tries would take minutes
		progress.Pending = Hopeless(fmt.Errorf("it has failed %d times: %w", len(failed), progress.Pending))
	}
	return progress, nil
}

// conditionOf is nil for a condition that does not hold.
func conditionOf(job batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for _, condition := range job.Status.Conditions {
		if condition.Type == kind && condition.Status == corev1.ConditionTrue {
			return &condition
		}
	}
	return nil
}

// troubleOr gives what keeps a workload's pods from running, or else the plain state.
func (r Ref) troubleOr(ctx context.Context, pods []corev1.Pod, state error) error {
	if trouble := r.client.Trouble(ctx, pods); trouble != nil {
		return trouble
	}
	if len(pods) > 0 {
		return state
	}
	if r.Kind == Deployment {
		var deployment appsv1.Deployment
		_ = r.get(ctx, r.Name, &deployment) // without it there is nothing to tell
		if refusal := r.refusalIn(&deployment); refusal != nil {
			return refusal
		}
		return state
	}
	var events corev1.EventList
	about := client.MatchingFields{"involvedObject.kind": r.Kind, "involvedObject.name": r.Name, "reason": "FailedCreate"}
	_ = r.client.List(ctx, &events, client.InNamespace(r.Namespace), about) // nor without these
	if len(events.Items) > 0 {
		return r.refusal(events.Items[len(events.Items)-1].Message)
	}
	return state
}

// failureOf describes a pod that has failed and is not restarted.
func (c *Client) failureOf(ctx context.Context, pod corev1.Pod) error {
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if end := status.State.Terminated; end != nil && end.ExitCode != 0 {
			log, _ := c.Log(ctx, pod, status.Name, false, shownLogLines) // the exit status alone is still a cause
			cause := strings.TrimSpace(end.Reason + " " + end.Message)
			return exitError{fmt.Errorf("pod %s exited with status %d (%s). Its log ends:\n%s", pod.Name, end.ExitCode, cause, log)}
		}
	}
	return fmt.Errorf("pod %s has failed: %s %s", pod.Name, pod.Status.Reason, pod.Status.Message)
}

// An exitError counts as ErrCrashed, though its program ended only once.
type exitError struct{ error }

func (exitError) Is(target error) bool { return target == ErrCrashed }

func hasSucceeded(pod corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded }
func hasFailed(pod corev1.Pod) bool    { return pod.Status.Phase == corev1.PodFailed }

func count(pods []corev1.Pod, holds func(corev1.Pod) bool) (n int) {
	for _, pod := range pods {
		if holds(pod) {
			n++
		}
	}
	return n
}
