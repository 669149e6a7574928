package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const (
	// container is ours. A cluster may put others before it and beside it, which outlive it or never start.
	container = "suite"

	reconnectPause = time.Second
	shownLogLines  = 12
)

// follow reads the log to its end. After a lost connection it goes on where it was.
func (s *sent) follow(ctx context.Context) error {
	for heard := time.Now(); ; {
		pod, err := s.awaitPod(ctx, heard.Add(s.Limits.Ready))
		if err != nil {
			return cmp.Or(context.Cause(ctx), fmt.Errorf("the Job's log cannot be read: %w", err))
		}
		ending := endOf(pod) // from before the log is read, which then is whole
		log, err := s.openLog(ctx, pod)
		if err == nil {
			err = s.log.read(log)
			_ = log.Close()
			if ending == "" { // a run may be silent for long
				heard = time.Now()
			}
		}
		switch {
		case s.log.ended:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case ending != "" && (err == nil || apierrors.IsBadRequest(err)): // the kubelet's answer for a container that it has removed
			return fmt.Errorf("the Job ended with no reports: %s", ending)
		case apierrors.IsForbidden(err), err != nil && time.Since(heard) > s.Limits.Ready:
			return fmt.Errorf("the Job's log cannot be read: %w", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectPause):
		}
	}
}

// stateOf gives that of our container.
func stateOf(pod corev1.Pod) corev1.ContainerState {
	for _, status := range pod.Status.ContainerStatuses {
		if status.Name == container {
			return status.State
		}
	}
	return corev1.ContainerState{}
}

// endOf says how our container or its whole pod has ended. It is "" while neither has.
func endOf(pod corev1.Pod) string {
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" { // as after an eviction
		return pod.Status.Reason + ": " + pod.Status.Message
	}
	if ended := stateOf(pod).Terminated; ended != nil {
		return fmt.Sprintf("%s, status %d", ended.Reason, ended.ExitCode)
	}
	if pod.Status.Phase == corev1.PodFailed {
		return "its pod has failed"
	}
	return ""
}

// awaitPod waits for our container to start. The pod's phase cannot tell: it is Pending while any container is.
func (s *sent) awaitPod(ctx context.Context, deadline time.Time) (pod corev1.Pod, err error) {
	ctx, cancel := context.WithTimeout(ctx, max(time.Until(deadline), s.Limits.React))
	defer cancel()
	err = cluster.Until(ctx, func(ctx context.Context) error {
		pods, err := s.pods(ctx)
		if len(pods) == 0 {
			return cmp.Or(err, s.whyNoPod(ctx))
		}
		pod = pods[0]
		switch state := stateOf(pod); {
		case state.Running != nil || state.Terminated != nil:
			return nil
		case pod.Status.Phase == corev1.PodFailed:
			return cluster.Hopeless(s.whyNoStart(ctx, pod))
		}
		return cmp.Or(s.Trouble(ctx, pods), stillStarting(pod))
	})
	return pod, err
}

func (s *sent) whyNoPod(ctx context.Context) error {
	var events corev1.EventList
	about := client.MatchingFields{"involvedObject.name": nameOf(s.id), "reason": "FailedCreate"}
	_ = s.List(ctx, &events, client.InNamespace(s.job.GetNamespace()), about) // it only explains
	if len(events.Items) > 0 {
		return cluster.Hopeless(fmt.Errorf("%s; E2E_OVERLAY adds what a cluster's policies ask of a Job", events.Items[0].Message))
	}
	if err := s.Get(ctx, client.ObjectKeyFromObject(s.job), s.job.DeepCopy()); apierrors.IsNotFound(err) || s.log.seen != nil {
		return cluster.Hopeless(errors.New("its pod has been removed"))
	}
	return errors.New("it has no pod")
}

// whyNoStart is for a pod that has failed before our container ran.
func (s *sent) whyNoStart(ctx context.Context, pod corev1.Pod) error {
	// The last is the one at fault. Those before it that did not end well are sidecars, which the kubelet has stopped.
	cause := fmt.Errorf("it never started: %s", endOf(pod))
	for _, status := range pod.Status.InitContainerStatuses {
		if ended := status.State.Terminated; ended != nil && ended.ExitCode != 0 && pod.Status.Reason == "" {
			log, _ := s.Log(ctx, pod, status.Name, false, shownLogLines) // the status alone is still a cause
			cause = fmt.Errorf("its init container %s ended with status %d. That one's log ends:\n%s", status.Name, ended.ExitCode, report.Printable(log))
		}
	}
	return cause
}

func stillStarting(pod corev1.Pod) error {
	var running []string
	for _, status := range pod.Status.InitContainerStatuses {
		if status.State.Running != nil && !status.Ready {
			running = append(running, status.Name)
		}
	}
	if running != nil {
		return fmt.Errorf("its pod waits for the init container %s", strings.Join(running, " and "))
	}
	return errors.New("its pod has not started")
}

func (s *sent) openLog(ctx context.Context, pod corev1.Pod) (io.ReadCloser, error) {
	config := rest.CopyConfig(s.Config)
	config.Timeout = 0 // the log lasts as long as the run
	api, err := typedcorev1.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return api.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: container, Follow: true, Timestamps: true}).Stream(ctx)
}
