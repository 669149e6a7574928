package proxy

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// Bundle gives the objects to apply, with no check. The proxy will take orders only with the secret.
func (l *Layout) Bundle(namespace *cluster.Namespace, secret string) (*cluster.Bundle, error) {
	bundle, err := namespace.Keep(l.objects())
	if err != nil {
		return nil, err
	}
	return bundle, recorder.SetSecret(bundle, SecretKey, secret)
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
		return &failure.Failure{
			Cause:    "the manifests would not deploy",
			Expected: "objects that the target takes",
			Observed: problems.Error(),
			Layer:    failure.InCluster,
		}
	}
	return nil
}
