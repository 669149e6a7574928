package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// checkKAOS applies one resource of each kind, parked so that no pod starts. What the operator
// and the gateway make of them shows that both work, with no permission outside the namespace.
func (t *Target) checkKAOS(ctx context.Context, budget *preflightBudget) (err error) {
	if t.settings.Visit != "" {
		return budget.spend(ctx, t.checkDeployed)
	} else if err := budget.spend(ctx, t.openNamespace); err != nil {
		return err
	}
	probe, err := t.Namespace.Load(manifests.MustRead("trio.yaml"))
	if err != nil {
		return err
	}
	defer func() {
		err = t.withOperatorErrors(ctx, err, probe.Ref("model"), probe.Ref("tools"), probe.Ref("agent"))
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), t.Limits.Preflight)
		defer cancel()
		err = errors.Join(err, probe.Delete(ctx, probe.Names()...))
	}()
	// A runtime that the user chose is started once, so that a broken one is one error and not one for each spec.
	tryRuntimes := !t.settings.Cluster && t.settings.ImageMap+t.settings.AgentPackage+t.settings.KAOS+t.settings.PythonString != ""
	for _, name := range probe.Names() {
		err = errors.Join(err, probe.Park(name))
	}
	first := &preflightBudget{left: max(budget.left, budget.leader)}
	if err := errors.Join(err, first.spend(ctx, func(ctx context.Context) error { return probe.ApplyInOrder(ctx, probe.Names()...) })); first.left <= 0 {
		return fmt.Errorf("the operator does not answer: %w; check its pod and log (kubectl -n kaos-system get pods)", err)
	} else if err != nil {
		return fmt.Errorf("%w%s", err, policyHint(err))
	}
	if err := budget.spend(ctx, func(ctx context.Context) error { return t.followProbe(ctx, probe) }); err != nil || !tryRuntimes {
		return err
	}
	return checkRuntimes(ctx, probe)
}

// checkDeployed finds the way to an Agent that is already there. It only reads.
func (t *Target) checkDeployed(ctx context.Context) error {
	t.Namespace = t.client.Visit(t.settings.Namespace)
	agent := t.Namespace.Existing(cluster.Agent, t.settings.Visit)
	if _, err := agent.State(ctx); err != nil {
		return fmt.Errorf("%w; check E2E_NAMESPACE and the scenario's to", err)
	}
	gateway, err := t.checkRoute(ctx, agent)
	if err != nil {
		return err
	}
	return t.reachGateway(ctx, gateway, agent.Path()+"/health")
}

const overlayHint = "; E2E_OVERLAY adds what a cluster's policies ask for"

func policyHint(err error) string {
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		return overlayHint
	}
	return ""
}

func (t *Target) openNamespace(ctx context.Context) (err error) {
	if err := t.checkCRDs(ctx); err != nil {
		return err
	}
	if t.Namespace, err = t.client.OpenNamespace(ctx, t.Run, "1", t.settings.Namespace); apierrors.IsNotFound(err) {
		return fmt.Errorf("%w; E2E_NAMESPACE must name a namespace that exists", err)
	} else if err != nil {
		return fmt.Errorf("%w%s", err, policyHint(err))
	}
	return nil
}

func (t *Target) followProbe(ctx context.Context, probe *cluster.Bundle) error {
	if err := errors.Join(t.detectLaterKinds(ctx), t.detectVersions(ctx, probe)); err != nil {
		return err
	}
	maps.Copy(t.Missing, capability.TooNewFor(t.Components))
	agent := probe.Ref("agent")
	if env, err := agent.Env(ctx); err != nil {
		return err
	} else if env["AGENT_AUTH_TOKEN_FILE"] == "" {
		t.Missing[capability.AgentToken] = "the operator gives an Agent no AGENT_AUTH_TOKEN_FILE"
	}
	gateway, err := t.checkRoute(ctx, agent)
	if err != nil {
		return err
	}
	if err := t.reachGateway(ctx, gateway, agent.Path()+"/health"); err != nil {
		return err
	}
	for _, name := range probe.Names() {
		if err := checkAdmission(ctx, probe.Ref(name)); err != nil {
			return err
		}
	}
	return errors.Join(t.detectOperatorHosts(ctx, probe), t.detectFields(ctx, probe), t.detectPolicies(ctx, probe.Ref("tools")))
}

func checkRuntimes(ctx context.Context, probe *cluster.Bundle) error {
	ctx, cancel := context.WithTimeout(ctx, probe.Namespace.Limits.Ready)
	defer cancel()
	for _, name := range probe.Names() {
		if err := errors.Join(probe.Unpark(name), probe.Apply(ctx, name)); err != nil {
			return err
		}
	}
	for _, name := range probe.Names() {
		if err := cluster.Until(ctx, probe.Ref(name).CheckReady); err != nil {
			return fmt.Errorf("a runtime does not start; check E2E_IMAGE_MAP, E2E_AGENT_PACKAGE and E2E_PYTHON_STRING: %w", err)
		}
	}
	return nil
}

func checkAdmission(ctx context.Context, workload cluster.Ref) error {
	return cluster.Until(ctx, func(ctx context.Context) error {
		if pods, err := workload.Pods(ctx); err != nil || len(pods) > 0 {
			return err
		}
		if refusal := workload.Trouble(ctx); refusal != nil {
			return cluster.Hopeless(fmt.Errorf("%w; check the namespace's quota and pod security level%s", refusal, overlayHint))
		}
		return errors.New("a Deployment gets no pod; check the cluster's controller manager")
	})
}

// checkRoute waits for the route to be accepted and its Gateway programmed, and returns the latter's name.
func (t *Target) checkRoute(ctx context.Context, agent cluster.Ref) (name types.NamespacedName, err error) {
	var gateway gatewayv1.Gateway
	err = cluster.Until(ctx, func(ctx context.Context) error {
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
		if !cluster.IsAccepted(route) {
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
	} else if !enforcesTimeouts(class) {
		t.Missing[capability.RouteTimeouts] = "GatewayClass " + class.Name + " does not declare HTTPRouteRequestTimeout"
	}
	return name, nil
}

// enforcesTimeouts also knows Envoy Gateway, which lists no features.
func enforcesTimeouts(class gatewayv1.GatewayClass) bool {
	return class.Spec.ControllerName == "gateway.envoyproxy.io/gatewayclass-controller" ||
		slices.Contains(class.Status.SupportedFeatures, gatewayv1.SupportedFeature{Name: "HTTPRouteRequestTimeout"})
}
