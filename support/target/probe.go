package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/matchers"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// checkKAOS applies one resource of each kind, parked so that no pod starts. What the operator
// and the gateway make of them shows that both work, with no permission outside the namespace.
func (t *Target) checkKAOS(ctx context.Context) (err error) {
	if err := t.checkCRDs(ctx); err != nil {
		return err
	}
	if t.Namespace, err = t.client.OpenNamespace(ctx, t.Run, "1", t.settings.Namespace); apierrors.IsNotFound(err) {
		return fmt.Errorf("%w; E2E_NAMESPACE must name a namespace that exists", err)
	} else if err != nil {
		return err
	}
	return t.withProbe(ctx, true, func(probe *cluster.Bundle) error {
		agent := probe.Ref("agent")
		if err := t.detectVersions(ctx, probe); err != nil {
			return err
		}
		gateway, err := t.checkRoute(ctx, agent)
		if err != nil {
			return err
		}
		if err := t.reachGateway(ctx, gateway, agent.Path()+"/health"); err != nil {
			return err
		}
		if err := checkAdmission(ctx, agent); err != nil {
			return err
		}
		return t.detectFields(ctx, probe)
	})
}

func (t *Target) withProbe(ctx context.Context, parked bool, check func(*cluster.Bundle) error) (err error) {
	probe, err := t.Namespace.Load(manifests.MustRead("trio.yaml"))
	if err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeouts.Preflight)
		defer cancel()
		err = errors.Join(err, probe.Delete(ctx, probe.Names()...))
	}()
	for i := 0; parked && err == nil && i < len(probe.Names()); i++ {
		err = probe.Park(probe.Names()[i])
	}
	if err == nil {
		err = probe.ApplyInOrder(ctx, probe.Names()...)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the operator does not answer: %w; check its pod and log (kubectl -n kaos-system get pods)", err)
	} else if err != nil {
		return err
	}
	return check(probe)
}

// checkRuntimes starts each runtime once, so that a broken one is one error and not one for each spec.
func (t *Target) checkRuntimes(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeouts.Ready)
	defer cancel()
	return t.withProbe(ctx, false, func(probe *cluster.Bundle) error {
		for _, name := range probe.Names() {
			if err := until(ctx, probe.Ref(name).CheckReady); err != nil {
				return fmt.Errorf("a runtime does not start; check E2E_IMAGE_MAP and E2E_AGENT_PACKAGE: %w", err)
			}
		}
		return nil
	})
}

func checkAdmission(ctx context.Context, agent cluster.Ref) error {
	return until(ctx, func(ctx context.Context) error {
		if pods, err := agent.Pods(ctx); err != nil || len(pods) > 0 {
			return err
		}
		if refusal := agent.Trouble(ctx); refusal != nil {
			return cluster.Hopeless(fmt.Errorf("%w; check the namespace's quota and pod security level", refusal))
		}
		return errors.New("a Deployment gets no pod; check the cluster's controller manager")
	})
}

// checkRoute waits for the route to be accepted and its Gateway programmed, and returns the latter's name.
func (t *Target) checkRoute(ctx context.Context, agent cluster.Ref) (name types.NamespacedName, err error) {
	var gateway gatewayv1.Gateway
	err = until(ctx, func(ctx context.Context) error {
		route, err := agent.HTTPRoute(ctx)
		if err != nil || len(route.Spec.ParentRefs) == 0 {
			return errors.New("the operator makes no HTTPRoute; install it with gatewayAPI.enabled=true")
		}
		parent := route.Spec.ParentRefs[0]
		name = types.NamespacedName{Name: string(parent.Name), Namespace: string(ptr.Deref(parent.Namespace, gatewayv1.Namespace(route.Namespace)))}
		switch err := t.client.Get(ctx, name, &gateway); {
		case apierrors.IsNotFound(err):
			return cluster.Hopeless(fmt.Errorf("there is no Gateway %s; install KAOS with gatewayAPI.createGateway=true", name))
		case apierrors.IsForbidden(err): // an accepted route has to do
		case err != nil:
			return err
		case !meta.IsStatusConditionTrue(gateway.Status.Conditions, string(gatewayv1.GatewayConditionProgrammed)):
			return fmt.Errorf("the Gateway %s is not Programmed; check its controller and that it has an address (kubectl -n %s describe gateway %s)",
				name, name.Namespace, name.Name)
		}
		if !matchers.IsAccepted(route) {
			return fmt.Errorf("the Gateway %s does not accept routes from %s; check its controller and its listener's allowedRoutes", name, route.Namespace)
		}
		return nil
	})
	if err != nil {
		return name, err
	}

	var class gatewayv1.GatewayClass
	if t.client.Get(ctx, types.NamespacedName{Name: string(gateway.Spec.GatewayClassName)}, &class) != nil {
		t.Missing[capability.RouteTimeouts] = "this user cannot read the GatewayClass"
	} else if !slices.Contains(class.Status.SupportedFeatures, gatewayv1.SupportedFeature{Name: "HTTPRouteRequestTimeout"}) {
		t.Missing[capability.RouteTimeouts] = "GatewayClass " + class.Name + " does not declare HTTPRouteRequestTimeout"
	}
	return name, nil
}

// until repeats a check that only reads. It ends with the check's last error rather than with the timeout's.
func until(ctx context.Context, check func(context.Context) error) (last error) {
	for {
		err := check(ctx)
		if err == nil || cluster.IsHopeless(err) || apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) {
			return err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		select {
		case <-ctx.Done():
			return last
		case <-time.After(timeouts.Poll / 2):
		}
	}
}
