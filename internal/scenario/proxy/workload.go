package proxy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// A workload is one of the user's Deployments, StatefulSets, ReplicaSets, Pods or Jobs, as it was last read.
type workload struct {
	cluster.Progress
	ref    cluster.Ref
	key    string
	limits timeouts.Limits
	// callsKAOS is true for one that may need KAOS's resources.
	callsKAOS bool

	// startedAt is when a pod was first seen past its scheduling and its pull, and readyAt since when all have been ready.
	startedAt, readyAt time.Time
	restarts           int32
}

func (w *workload) read(ctx context.Context) error {
	if w.Ended {
		return nil
	}
	progress, err := w.ref.Progress(ctx)
	if err != nil || ctx.Err() != nil { // a read that was cut short lacks the log
		return errors.Join(err, ctx.Err())
	}
	w.Progress = progress
	var restarts int32
	for _, status := range statusesOf(w.Pods...) {
		restarts += status.RestartCount
		if w.startedAt.IsZero() && (status.State.Waiting == nil || hasCrashed(status) || lacksConfig(status)) {
			w.startedAt = time.Now()
		}
	}
	switch {
	case w.Pending != nil:
		w.readyAt = time.Time{}
	case w.readyAt.IsZero() || restarts != w.restarts:
		w.readyAt = time.Now()
	}
	w.restarts = restarts
	return nil
}

// up is nil once it has ended or is ready. A pod with no probe counts as ready until its crash is reported, so it must stay so.
func (w *workload) up() error {
	if w.Pending == nil && !w.Ended && slices.ContainsFunc(w.Pods, lacksProbe) && time.Since(w.readyAt) < 2*w.limits.Quiet {
		return errors.New(w.key + " has only just become ready")
	}
	return w.Pending
}

func (w *workload) hasHadItsTime() bool {
	return !w.startedAt.IsZero() && time.Since(w.startedAt) > w.limits.React
}

// early is nil once there is no more to wait for before the rest of the scenario is applied.
func (w *workload) early() error {
	crashed := errors.Is(w.Pending, cluster.ErrCrashed)
	hopeless := cluster.IsHopeless(w.Pending)
	// A StatefulSet is likely a database, and a Job its migration, which all else needs.
	isNeededFirst := (w.ref.Kind == cluster.StatefulSet || w.ref.Kind == cluster.Job) && !w.callsKAOS
	switch {
	case hopeless && !crashed:
		return w.Pending
	case crashed && w.callsKAOS:
		return nil
	case hopeless && w.ref.Kind != cluster.Job:
		return nil
	case w.hasHadItsTime() && !isNeededFirst:
		return nil
	}
	return w.up()
}

// final is nil once it is up. By then nothing is left that could bring a missing Secret or ConfigMap.
func (w *workload) final() error {
	if w.Pending != nil && w.hasHadItsTime() && slices.ContainsFunc(statusesOf(w.Pods...), lacksConfig) {
		return cluster.Hopeless(w.Pending)
	}
	return w.up()
}

// replaceCrashed gives a workload that has crashed a new start, with no back-off and no count of restarts.
func (w *workload) replaceCrashed(ctx context.Context, app *deploy.App) error {
	if err := w.read(ctx); err != nil || w.up() == nil {
		return err
	}
	crashed := slices.DeleteFunc(slices.Clone(w.Pods), func(pod corev1.Pod) bool { return !slices.ContainsFunc(statusesOf(pod), hasCrashed) })
	if len(crashed) == 0 {
		return nil
	}
	w.startedAt = time.Time{}
	w.readyAt = time.Time{}
	if w.ref.Kind == cluster.Job || w.ref.Kind == cluster.Pod {
		return w.recreate(ctx, app)
	}
	for _, pod := range crashed {
		if err := app.Namespace.Delete(ctx, &pod, client.GracePeriodSeconds(1)); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (w *workload) recreate(ctx context.Context, app *deploy.App) error {
	ctx, cancel := context.WithTimeout(ctx, w.limits.Ready)
	defer cancel()
	object := app.Render(w.key)
	podsFirst := client.PropagationPolicy(metav1.DeletePropagationForeground)
	if err := app.Namespace.Delete(ctx, object, podsFirst); client.IgnoreNotFound(err) != nil {
		return err
	}
	err := cluster.Until(ctx, func(ctx context.Context) error {
		if err := app.Namespace.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("the old %s does not go", w.ref)
	})
	if err != nil {
		return err
	}
	return app.Start(ctx, w.key)
}

func statusesOf(pods ...corev1.Pod) (statuses []corev1.ContainerStatus) {
	for _, pod := range pods {
		statuses = slices.Concat(statuses, pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	}
	return statuses
}

func hasCrashed(status corev1.ContainerStatus) bool {
	end := status.State.Terminated
	return status.LastTerminationState.Terminated != nil || end != nil && end.ExitCode != 0
}

func lacksProbe(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.ReadinessProbe == nil })
}

func lacksConfig(status corev1.ContainerStatus) bool {
	return status.State.Waiting != nil && status.State.Waiting.Reason == "CreateContainerConfigError"
}
