package operator

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator/api"
)

// A plan is what one resource asks to have running.
type plan struct {
	pod corev1.PodSpec // its first container is the main one
	// override is laid over that container, before the podSpec is.
	override corev1.Container
	// config, if any, restarts the pod when it changes.
	config *corev1.ConfigMap
	// unexposed is true for a resource with no Service, route or endpoint.
	unexposed bool
	// replicas, if 0, starts at one and is then left to whoever scales the Deployment.
	replicas int32
	// createOnce are children that are never changed.
	createOnce []client.Object
	// unwanted are children to remove, if an earlier plan made them.
	unwanted []client.Object

	// These go into the status.
	linked     map[string]string
	conditions []metav1.Condition
}

// A holdError is the reason why a resource cannot become ready. Its text becomes the status message.
type holdError struct {
	phase, message string
	// reason, if any, is that of a false Ready condition.
	reason string
}

func (h holdError) Error() string { return h.message }

// hold keeps a resource in a phase, and leaves its children as they are.
func hold(phase, format string, args ...any) error {
	return holdError{phase: phase, message: fmt.Sprintf(format, args...)}
}

type reconciler struct {
	*operator
	kind kind
}

func (r reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	err := r.reconcile(ctx, request)
	if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) || apierrors.IsNotFound(err) ||
		apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		err = nil // the cache is behind, and the event that updates it reconciles again
	}
	return reconcile.Result{}, err
}

func (r reconciler) reconcile(ctx context.Context, request reconcile.Request) error {
	resource := r.kind.empty()
	if err := r.read(ctx, request.Namespace, request.Name, resource); err != nil {
		return err
	}
	live := resource.DeepCopyObject().(api.Resource)
	finalizer := "kaos.tools/" + r.kind.Prefix() + "-finalizer"
	hasFinalizer := controllerutil.ContainsFinalizer(resource, finalizer)
	deleting := resource.GetDeletionTimestamp() != nil
	switch {
	case deleting && hasFinalizer:
		controllerutil.RemoveFinalizer(resource, finalizer)
		return r.Patch(ctx, resource, changesFrom(live))
	case deleting:
		return nil
	case r.kind.hasFinalizer && !hasFinalizer:
		controllerutil.AddFinalizer(resource, finalizer)
		return r.Patch(ctx, resource, changesFrom(live)) // which reconciles it again
	}

	_, status := resource.Parts()
	err := r.converge(ctx, resource, status)
	held, isHeld := errors.AsType[holdError](err)
	if err != nil && !isHeld {
		return err
	}
	if isHeld {
		status.Phase = held.phase
		status.Message = held.message
		status.Ready = false
	}
	if held.reason == "" {
		meta.RemoveStatusCondition(&status.Conditions, "Ready")
	} else {
		meta.SetStatusCondition(&status.Conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionFalse, Reason: held.reason, Message: held.message})
	}

	r.beforeWrite(resource, live)
	_, before := live.Parts()
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	logr.FromContextOrDiscard(ctx).Info("status", "phase", status.Phase, "message", status.Message)
	return r.Status().Patch(ctx, resource, changesFrom(live))
}

// changesFrom is a patch that fails if somebody else has written the object since.
func changesFrom(live client.Object) client.Patch {
	return client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{})
}

// converge writes the resource's children and fills in its status.
func (r reconciler) converge(ctx context.Context, resource api.Resource, status *api.Status) error {
	plan, err := r.kind.plan(ctx, resource)
	if err != nil {
		return err
	}
	children := children{reconciler: r, owner: resource, plan: plan}
	deployment, err := children.write(ctx)
	if apierrors.IsInvalid(err) {
		return hold(api.Failed, "%v", err)
	}
	if err != nil {
		return err
	}

	for _, condition := range plan.conditions {
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	status.Endpoint = children.endpoint()
	status.LinkedResources = plan.linked
	status.Message = fmt.Sprintf("Deployment ready replicas: %d/%d", deployment.Status.ReadyReplicas, *deployment.Spec.Replicas)
	status.Deployment = &api.DeploymentStatus{
		Replicas:          deployment.Status.Replicas,
		ReadyReplicas:     deployment.Status.ReadyReplicas,
		AvailableReplicas: deployment.Status.AvailableReplicas,
		UpdatedReplicas:   deployment.Status.UpdatedReplicas,
		Conditions:        deployment.Status.Conditions,
	}
	status.Ready = deployment.Status.ReadyReplicas > 0
	if status.Ready {
		status.Phase = api.Ready
		return nil
	}
	status.Phase = api.Pending
	return r.holdIfCrashed(ctx, deployment)
}

func (r reconciler) holdIfCrashed(ctx context.Context, deployment *appsv1.Deployment) error {
	var pods corev1.PodList
	err := r.List(ctx, &pods, client.InNamespace(deployment.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))
	if err != nil {
		return err
	}
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil {
			continue
		}
		for _, container := range pod.Status.ContainerStatuses {
			if crash := container.LastTerminationState.Terminated; crash != nil {
				return hold(api.Failed, "Container %s exited with status %d: %s", container.Name, crash.ExitCode, crash.Message)
			}
		}
	}
	return nil
}
