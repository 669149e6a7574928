package egress

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// A Probe does a Check on a cluster, from a scenario's proxy to the run's recording model. Both run already.
type Probe struct {
	Scenario, Common *deploy.App
	// Proxy takes orders.
	Proxy gateway.Route
	// Policies are the keys in Scenario that the check applies.
	Policies []string
}

// Run leaves nothing behind but the policies.
func (p Probe) Run(ctx context.Context) error {
	peer, err := p.peer(ctx)
	if err != nil {
		return Unchecked(err)
	}
	out, in, err := p.openings()
	if err != nil {
		return Unchecked(err)
	}
	err = Check{
		Connect: func(ctx context.Context) (string, error) { return recorder.Connect(ctx, p.Proxy, peer.Status.PodIP) },
		Open: func(ctx context.Context) error {
			return errors.Join(out.ApplyInOrder(ctx, out.Names()...), in.ApplyInOrder(ctx, in.Names()...))
		},
		Confine: func(ctx context.Context) error {
			return errors.Join(p.Scenario.Start(ctx, p.Policies...), out.Delete(ctx, out.Names()...))
		},
		PeerIsUp: func(ctx context.Context) error { return p.isStillUp(ctx, peer) },
		Limit:    p.Scenario.Namespace.Limits.React / 3,
	}.Run(ctx)
	return errors.Join(err, in.Delete(ctx, in.Names()...))
}

func (p Probe) peer(ctx context.Context) (corev1.Pod, error) {
	ref := p.Common.Ref(deploy.Recorder)
	pods, err := ref.Pods(ctx)
	i := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp == nil && cluster.IsReady(pod) })
	if i < 0 {
		return corev1.Pod{}, errors.Join(fmt.Errorf("%s has no ready pod", ref), err)
	}
	return pods[i], nil
}

func (p Probe) isStillUp(ctx context.Context, was corev1.Pod) error {
	is, err := p.peer(ctx)
	if err != nil {
		return err
	}
	sameRun := func(a, b corev1.ContainerStatus) bool { return a.RestartCount == b.RestartCount }
	if is.UID != was.UID || !slices.EqualFunc(is.Status.ContainerStatuses, was.Status.ContainerStatuses, sameRun) {
		return fmt.Errorf("pod %s restarted during the check", was.Name)
	}
	return p.Common.Route(deploy.Recorder).JSON(ctx, http.MethodGet, "/health", nil, new(any))
}

// openings gives a policy for each end of the connection.
func (p Probe) openings() (out, in *cluster.Bundle, err error) {
	ref := p.Common.Ref(deploy.Recorder)
	pods := map[string]string{kinds.Named(ref.Kind).Prefix(): ref.Name}
	name := p.Scenario.Namespace.Name + "-check"
	leaving := egressPolicy(name, metav1.LabelSelector{}, rulesTo([]Destination{{Namespace: ref.Namespace, Pods: pods}}))
	// From anywhere, so that it shuts out none of the pod's other callers.
	entering := newPolicy(name, metav1.LabelSelector{MatchLabels: pods}, networkingv1.PolicyTypeIngress)
	entering.Spec.Ingress = []networkingv1.NetworkPolicyIngressRule{{}}
	out, outErr := p.Scenario.Namespace.Keep(Objects(leaving))
	in, inErr := p.Common.Namespace.Keep(Objects(entering))
	return out, in, errors.Join(outErr, inErr)
}
