package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"syscall"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

const (
	maxLogBytes   = 1 << 20
	shownLogLines = 12
	// One crash may be a dependency that came late. More will not mend themselves.
	hopelessRestarts = 2
)

// ErrCrashed marks trouble with a program that ran and ended, as against one that the cluster could not start.
var ErrCrashed = errors.New("keeps exiting")

var (
	// A policy's refusal stands. A full quota empties, and an account or a webhook may only be late.
	refusedPod    = regexp.MustCompile(`is forbidden|is invalid|denied (the )?request`)
	refusedForNow = regexp.MustCompile(`exceeded quota|status unknown for quota|error looking up service account`)
	// The kubelet keeps trying these, with the same result.
	lastingWait = regexp.MustCompile(`^(ErrImageNeverPull|InvalidImageName|NotOnTheSandbox):|^CreateContainerConfigError: .*runAsNonRoot|` +
		`^(ErrImagePull|ImagePullBackOff): .*(code = NotFound|manifest unknown|no match for platform)`)
)

type hopelessError struct{ error }

func (h hopelessError) Unwrap() error { return h.error }

// Hopeless marks an error that waiting will not mend.
func Hopeless(err error) error { return hopelessError{err} }

// IsHopeless reports whether an error has that mark.
func IsHopeless(err error) bool { return errors.As(err, &hopelessError{}) }

// Log reads the end of a container's current or previous log.
func (c *Client) Log(ctx context.Context, pod corev1.Pod, container string, previous bool, lines int64) (string, error) {
	options := &corev1.PodLogOptions{Container: container, Previous: previous, TailLines: &lines, LimitBytes: new(int64(maxLogBytes))}
	text, err := c.Core.Pods(pod.Namespace).GetLogs(pod.Name, options).DoRaw(ctx)
	return strings.TrimSpace(string(text)), err
}

// Trouble returns the first reason why one of the pods is not running, or nil.
func (c *Client) Trouble(ctx context.Context, pods []corev1.Pod) error {
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			continue
		}
		for _, condition := range pod.Status.Conditions {
			if condition.Reason == corev1.PodReasonUnschedulable {
				return fmt.Errorf("pod %s cannot be scheduled: %s", pod.Name, condition.Message)
			}
		}
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if err := c.containerTrouble(ctx, pod, status); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Client) containerTrouble(ctx context.Context, pod corev1.Pod, status corev1.ContainerStatus) (err error) {
	var hopeless bool
	if crash := status.LastTerminationState.Terminated; crash != nil && !status.Ready {
		log, _ := c.Log(ctx, pod, status.Name, true, 200) // the exit status alone is still a cause
		lines := strings.Split(log, "\n")
		tail := strings.Join(lines[max(0, len(lines)-shownLogLines):], "\n")
		err = fmt.Errorf("pod %s %w with status %d. Its log ends:\n%s", pod.Name, ErrCrashed, crash.ExitCode, tail)
		if fix := fixFor(log); fix != "" {
			return Hopeless(fmt.Errorf("%w\n%s", err, fix))
		}
		limit := int32(hopelessRestarts)
		if crash.ExitCode == 128+int32(syscall.SIGKILL) || crash.ExitCode == 128+int32(syscall.SIGTERM) || crash.ExitCode == 0 {
			limit *= 2 // a liveness probe may end a slow start on a busy node
			if probe := c.endedByProbe(ctx, pod, status.Name); probe != "" {
				err = exitError{fmt.Errorf("pod %s is ended by %s. It must listen there sooner; on the sandbox, E2E_TIMEOUT_SCALE gives it longer, "+
					"and a mapped command finds the port in $(PORT). Its log ends:\n%s", pod.Name, probe, tail)}
			}
		}
		hopeless = status.RestartCount >= limit && status.State.Running == nil
	} else if waiting := status.State.Waiting; waiting != nil && waiting.Message != "" {
		err = fmt.Errorf("pod %s is waiting, %s: %s", pod.Name, waiting.Reason, waiting.Message)
		hopeless = lastingWait.MatchString(waiting.Reason + ": " + waiting.Message)
	}
	if hopeless {
		return Hopeless(err)
	}
	return err
}

// Trouble returns the reason why the resource's newest pod is not running, or nil.
func (r Ref) Trouble(ctx context.Context) error {
	deployment, _ := r.Deployment(ctx) // without one there is nothing to tell
	if deployment.Status.ObservedGeneration < deployment.Generation {
		return nil // what is there is about to be replaced
	}
	if refusal := r.refusalIn(deployment); refusal != nil {
		return refusal
	}
	pods, _ := r.Pods(ctx)
	return r.client.Trouble(ctx, ofNewestTemplate(pods))
}

// refusalIn gives the reason why the API server takes no pod of a Deployment, or nil.
func (r Ref) refusalIn(deployment *appsv1.Deployment) error {
	for _, condition := range deployment.Status.Conditions {
		if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
			return r.refusal(condition.Message)
		}
	}
	return nil
}

func (r Ref) refusal(message string) error {
	err := fmt.Errorf("the cluster refuses to create the pod of %s: %s", r, message)
	if refusedPod.MatchString(message) && !refusedForNow.MatchString(message) {
		return Hopeless(err)
	}
	return err
}

// ofNewestTemplate leaves out the pods that a rollout is replacing.
func ofNewestTemplate(pods []corev1.Pod) []corev1.Pod {
	if len(pods) == 0 {
		return nil
	}
	newest := slices.MaxFunc(pods, func(a, b corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool {
		return pod.CreationTimestamp.Before(&newest.CreationTimestamp) &&
			pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey] != newest.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	})
}

// CheckReady returns nil for a ready resource, and otherwise its state and its pod's trouble.
func (r Ref) CheckReady(ctx context.Context) error {
	state, err := r.State(ctx)
	if err != nil || state.Status.Ready {
		return err
	}
	return errors.Join(errors.New(state.GomegaString()), r.Trouble(ctx))
}
