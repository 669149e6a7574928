package proxy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// graceSeconds is above 0, since a pod that is deleted with none goes from the API while its programs still run.
const graceSeconds = 1

// Outages stop and start the workloads of a deployed scenario, by their keys.
type Outages struct {
	app *deploy.App
	// stopped has the replicas that each stopped workload had.
	stopped map[string]int64
}

// NewOutages makes no request.
func NewOutages(app *deploy.App) *Outages { return &Outages{app: app, stopped: map[string]int64{}} }

// Stopped lists the workloads that have not been started again.
func (o *Outages) Stopped() []string { return slices.Sorted(maps.Keys(o.stopped)) }

// ownerOfPods is a built-in workload itself, and a KAOS resource's Deployment.
func (o *Outages) ownerOfPods(key string) cluster.Ref {
	ref := o.app.Ref(key)
	if o.app.IsBuiltInWorkload(key) {
		return ref
	}
	return o.app.Namespace.Existing(cluster.Deployment, ref.ChildName())
}

func hasReplicas(ref cluster.Ref) bool { return ref.Kind != cluster.Pod && ref.Kind != cluster.Job }

func objectOf(ref cluster.Ref) *unstructured.Unstructured {
	object := newObject("apps/v1", ref.Kind, ref.Name, fields{})
	object.SetNamespace(ref.Namespace)
	return object.Unstructured
}

// Stop ends the workloads' pods, and waits until they are gone. Their volumes stay.
func (o *Outages) Stop(ctx context.Context, keys ...string) error {
	ctx, cancel := context.WithTimeout(ctx, o.app.Namespace.Limits.Ready)
	defer cancel()
	for _, key := range keys {
		if err := o.stop(ctx, key); err != nil {
			return fmt.Errorf("stopping %s: %w", key, err)
		}
	}
	return cluster.Until(ctx, func(ctx context.Context) (pending error) {
		for _, key := range keys {
			pending = errors.Join(pending, o.endPods(ctx, key))
		}
		return pending
	})
}

func (o *Outages) stop(ctx context.Context, key string) error {
	owner := o.ownerOfPods(key)
	if !hasReplicas(owner) {
		o.stopped[key] = 1
		return client.IgnoreNotFound(o.app.Namespace.Delete(ctx, o.app.Render(key), client.PropagationPolicy(metav1.DeletePropagationBackground)))
	}
	live := objectOf(owner)
	if err := owner.Beside(ctx, owner.Name, live); err != nil {
		return err
	}
	if _, isStopped := o.stopped[key]; !isStopped {
		o.stopped[key], _, _ = unstructured.NestedInt64(live.Object, "spec", "replicas")
	}
	return o.scale(ctx, owner, 0)
}

func (o *Outages) scale(ctx context.Context, owner cluster.Ref, replicas int64) error {
	spec := fields{"replicas": replicas}
	if owner.Kind == cluster.StatefulSet { // an outage is no scaling, and loses no volume
		spec["persistentVolumeClaimRetentionPolicy"] = fields{"whenScaled": "Retain"}
	}
	return o.app.Namespace.Patch(ctx, objectOf(owner), client.RawPatch(types.MergePatchType, []byte(format.JSON(fields{"spec": spec}))))
}

// endPods is nil once a stopped workload has no pod. It hurries only those that are ending, since any other would be replaced.
func (o *Outages) endPods(ctx context.Context, key string) error {
	pods, err := o.ownerOfPods(key).OwnedPods(ctx)
	for _, pod := range pods {
		wasEvicted := pod.Status.Phase == corev1.PodFailed && o.ownerOfPods(key).Kind != cluster.Job
		if ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > graceSeconds || wasEvicted {
			only := client.Preconditions{UID: &pod.UID}
			err = errors.Join(err, client.IgnoreNotFound(o.app.Namespace.Delete(ctx, &pod, client.GracePeriodSeconds(graceSeconds), only)))
		}
		err = errors.Join(err, fmt.Errorf("%s still has the pod %s", key, pod.Name))
	}
	return err
}

// Start starts stopped workloads in the order of a deployment, and waits until they are up.
func (o *Outages) Start(ctx context.Context, keys ...string) error {
	p := planOf(o.app, keys)
	own := &workloads{app: o.app}
	for _, group := range slices.Concat([][]string{p.base, p.servers}, own.waves(p.jobs), [][]string{p.tools, p.stores, p.agents}) {
		for _, key := range group {
			if err := o.start(ctx, key); err != nil {
				return fmt.Errorf("starting %s: %w", key, err)
			}
			own.all = append(own.all, o.workload(own, key))
		}
		if err := own.awaitEarly(ctx); err != nil {
			return err
		}
	}
	if len(o.stopped) == 0 { // any other may have crashed in the outage, or become unready
		for _, key := range o.app.Names() {
			if !slices.Contains(keys, key) && (o.app.IsBuiltInWorkload(key) || o.app.Runs(key)) {
				own.all = append(own.all, o.workload(own, key))
			}
		}
	}
	return own.await(ctx)
}

func (o *Outages) workload(among *workloads, key string) *workload {
	return &workload{ref: o.ownerOfPods(key), key: key, limits: o.app.Namespace.Limits, callsKAOS: among.callsKAOS(key)}
}

func (o *Outages) start(ctx context.Context, key string) (err error) {
	if owner := o.ownerOfPods(key); hasReplicas(owner) {
		err = o.scale(ctx, owner, o.stopped[key])
	} else {
		err = o.app.Start(ctx, key)
	}
	if err == nil {
		delete(o.stopped, key)
	}
	return err
}

// Renew gives the workloads new pods and empty volumes.
func (o *Outages) Renew(ctx context.Context, keys ...string) error {
	var claims []string
	for _, key := range keys {
		pods, err := o.ownerOfPods(key).OwnedPods(ctx)
		if err != nil {
			return err
		}
		if o.app.Ref(key).Kind != cluster.Job { // the volume that one fills is emptied only with its server
			claims = append(claims, claimsOf(pods)...)
		}
	}
	if err := o.Stop(ctx, keys...); err != nil {
		return err
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(claims))) {
		if err := o.replaceClaim(ctx, name); err != nil {
			return fmt.Errorf("emptying the PersistentVolumeClaim %s: %w", name, err)
		}
	}
	return o.Start(ctx, keys...)
}

func claimsOf(pods []corev1.Pod) (names []string) {
	for _, pod := range pods {
		for _, volume := range pod.Spec.Volumes {
			if volume.PersistentVolumeClaim != nil {
				names = append(names, volume.PersistentVolumeClaim.ClaimName)
			}
		}
	}
	return names
}

// replaceClaim deletes a claim, and makes one like it.
func (o *Outages) replaceClaim(ctx context.Context, name string) error {
	namespace := o.app.Namespace
	ctx, cancel := context.WithTimeout(ctx, namespace.Limits.Ready)
	defer cancel()
	key := client.ObjectKey{Namespace: namespace.Name, Name: name}
	var old corev1.PersistentVolumeClaim
	if err := namespace.Get(ctx, key, &old); err != nil {
		return err
	}
	if err := namespace.Delete(ctx, &old); err != nil {
		return err
	}
	err := cluster.Until(ctx, func(ctx context.Context) error {
		var now corev1.PersistentVolumeClaim
		if err := namespace.Get(ctx, key, &now); err != nil || now.UID != old.UID {
			return client.IgnoreNotFound(err)
		}
		return errors.New("it does not go; does another pod use it?")
	})
	if err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(namespace.Create(ctx, unbound(old))) // an operator may be quicker
}

// unbound drops all that ties a claim to its volume and its node.
func unbound(old corev1.PersistentVolumeClaim) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{Spec: old.Spec, ObjectMeta: metav1.ObjectMeta{
		Name: old.Name, Namespace: old.Namespace, Labels: old.Labels, Annotations: maps.Clone(old.Annotations), OwnerReferences: old.OwnerReferences,
	}}
	claim.Spec.VolumeName = ""
	maps.DeleteFunc(claim.Annotations, func(key, _ string) bool {
		return strings.Contains(key, "kubernetes.io/") && key != corev1.BetaStorageClassAnnotation
	})
	return claim
}
