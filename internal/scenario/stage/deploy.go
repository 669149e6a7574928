package stage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/evidence"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Bundle gives the objects to apply, with no check. The proxy will take orders only with the secret.
func (l *Layout) Bundle(namespace *cluster.Namespace, secret string) (*cluster.Bundle, error) {
	bundle, err := namespace.Keep(l.objects())
	if err != nil {
		return nil, err
	}
	return bundle, recorder.SetSecret(bundle, cluster.Key("Secret", Name), secret)
}

// Found gives them as objects that are there already.
func (l *Layout) Found(namespace *cluster.Namespace) (*cluster.Bundle, error) {
	return namespace.Found(l.objects())
}

// Check has the API server try, as they are written, those of the user's objects that are changed or left out.
func (l *Layout) Check(ctx context.Context, namespace *cluster.Namespace) error {
	problems := l.Unresolved
	for _, o := range l.Copy.Objects {
		if namespaced, err := namespace.IsObjectNamespaced(o.Unstructured); err != nil || !namespaced {
			problems = errors.Join(problems, fmt.Errorf("%s is cluster-scoped, or of a kind that the target does not know; add skip: [%[1]s]", o.Key()))
		}
	}
	for _, o := range l.Objects.Objects {
		// An Ingress is left alone: its controller may refuse a second one for the real one's host.
		if group := o.GroupVersionKind().Group; problems == nil && (group == kinds.Group || group == gatewayv1.GroupName) {
			alone, _ := namespace.Keep([]*unstructured.Unstructured{asNew(o).Unstructured}) // one object has no twin
			err := namespace.ApplyStrictly(ctx, alone.Render(o.Key()), client.DryRunAll, client.ForceOwnership)
			if err != nil && (group == kinds.Group || !apierrors.IsForbidden(err) && !meta.IsNoMatchError(err)) {
				problems = fmt.Errorf("%s: the API server refuses %s: %w", o.Position(), o.Key(), err)
			}
		}
	}
	if problems != nil {
		return &failure.Failure{Cause: "the manifests would not deploy", Wanted: "objects that the target takes", Seen: problems.Error(), Layer: evidence.Cluster}
	}
	return nil
}

// Start applies the named objects of a Bundle, and waits until they answer. It gives remarks on the user's own pods that do not run.
// It goes kind by kind, so that a pod which cannot run is named before anything waits for it.
func Start(ctx context.Context, app *deploy.App, keys []string) (remarks []string, err error) {
	ofKind := func(kind string) []string {
		return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return app.Ref(key).Kind != kind })
	}
	stores, agents := ofKind(cluster.MemoryStore), ofKind(cluster.Agent)
	rest := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(stores, key) || slices.Contains(agents, key) })
	for _, group := range [][]string{rest, stores, agents} {
		if err := app.Start(ctx, group...); err != nil {
			return nil, err
		}
		for _, key := range slices.Backward(group) { // a ModelAPI is the slowest, and the least likely to fail
			if err := app.AwaitReady(ctx, key); err != nil {
				return nil, withWaysOut(err, app.Ref(key))
			}
		}
	}
	for _, key := range ofKind("Deployment") {
		if err := awaitDeployment(ctx, app.Namespace, app.Name(key)); err != nil {
			remarks = append(remarks, fmt.Sprintf("%s does not run: %s", key, err))
		}
	}
	for _, key := range agents { // agents that name each other get a second pod
		if err := app.AwaitSettled(ctx, key); err != nil {
			return remarks, err
		}
	}
	return remarks, app.Await(ctx, cluster.Key(cluster.MCPServer, Name))
}

func withWaysOut(err error, ref cluster.Ref) error {
	if !strings.Contains(err.Error(), "ErrImageNeverPull") {
		return err
	}
	f := failure.FromError(err)
	if f.Seen += "\nThat entry may stand under images in the scenario."; ref.Kind == cluster.MCPServer {
		f.Seen += fmt.Sprintf(" Or replace the server there:\nstubs:\n  %s:\n    a_tool: {returns: its result}", ref.Name)
	}
	return &f
}

func awaitDeployment(ctx context.Context, namespace *cluster.Namespace, name string) error {
	ctx, cancel := context.WithTimeout(ctx, timeouts.Ready)
	defer cancel()
	return cluster.Until(ctx, func(ctx context.Context) error {
		var deployment appsv1.Deployment
		var pods corev1.PodList
		err := namespace.Get(ctx, client.ObjectKey{Namespace: namespace.Name, Name: name}, &deployment)
		if err != nil || deployment.Status.ReadyReplicas > 0 || *deployment.Spec.Replicas == 0 {
			return err
		}
		err = namespace.List(ctx, &pods, client.InNamespace(namespace.Name), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))
		return errors.Join(err, namespace.Trouble(ctx, pods.Items), errors.New("it has no ready pod"))
	})
}
