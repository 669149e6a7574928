package target

import (
	"context"
	"errors"
	"fmt"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// A reloader is a Platform that can take in the user's edits while it is up.
type reloader interface {
	reload(ctx context.Context, t *Target) error
}

func (s runningSandbox) reload(ctx context.Context, t *Target) error {
	changed, err := s.Reload(t.settings.AgentPackage)
	for _, folder := range changed {
		fmt.Fprintln(t.out, "Reloaded", folder)
	}
	if err != nil || !s.HasChanged(t.settings.Operator) {
		return err
	}
	operator, err := FindOperator(ctx, t.client)
	if operator == nil {
		return err
	}
	fmt.Fprintln(t.out, "Restarting the operator from", t.settings.Operator)
	where, which := client.InNamespace(operator.Namespace), client.MatchingLabels(operator.Spec.Selector.MatchLabels)
	if err := t.client.DeleteAllOf(ctx, &corev1.Pod{}, where, which, client.GracePeriodSeconds(0)); err != nil {
		return err
	}
	// Or the new pod would wait out the old one's.
	if err := t.client.DeleteAllOf(ctx, &coordinationv1.Lease{}, where); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, t.Limits.Ready)
	defer cancel()
	return cluster.Until(ctx, func(ctx context.Context) error {
		var pods corev1.PodList
		err := t.client.List(ctx, &pods, where, which)
		for _, pod := range pods.Items {
			if cluster.IsReady(pod) {
				return nil
			}
		}
		return errors.Join(errors.New("the new operator is not ready"), err, t.client.Trouble(ctx, pods.Items))
	})
}
