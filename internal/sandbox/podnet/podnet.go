// Package podnet is the sandbox's pod network, under every kind of isolation. It does the work of
// cluster DNS and kube-proxy, and refuses each destination outside that was not allowed.
package podnet

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// These ranges are reserved or private, and exist only among the pods.
var (
	PodRange     = netip.MustParsePrefix("198.18.0.0/15")
	ServiceRange = netip.MustParsePrefix("10.96.0.0/16")
)

// A Pod is one on the network.
type Pod struct {
	*corev1.Pod
	IP    netip.Addr
	Ready func() bool
	Dial  func(ctx context.Context, port int32) (net.Conn, error)
	// WantsLocalHost is true for a program that may refuse its real name in the Host header, since it listens on loopback.
	WantsLocalHost atomic.Bool

	// called is when it last received something through a Service, in nanoseconds.
	called atomic.Int64
}

// Workload gives the kind and name of the pod's KAOS resource, or else those of the pod.
func (p *Pod) Workload() (kind, name string) {
	for _, kind := range kinds.All {
		if name := p.Labels[kind.Prefix()]; name != "" && p.Labels["app"] == kind.Prefix() {
			return kind.Name, name
		}
	}
	return "Pod", p.Name
}

// A Cluster is what the network knows of the control plane.
type Cluster struct {
	// Services lists those of every namespace.
	Services func() []*corev1.Service
	// APIServer is its address on this machine, and APIServerCert its certificate.
	APIServer     string
	APIServerCert []byte
}

// A Tamperer changes the HTTP calls to some pods on purpose.
type Tamperer interface {
	Tampers(pod string) bool
	Intercept(Call, Deliver) (*http.Response, error)
}

// A Network joins the pods of one sandbox.
type Network struct {
	life     context.Context
	tamperer Tamperer
	cluster  atomic.Pointer[Cluster]

	mu       sync.Mutex
	pods     map[netip.Addr]*Pod
	grants   map[string]Grant
	refusals map[string][]Refusal
}

// New makes a network that has no pods and no Services yet. Its connections end with ctx.
func New(ctx context.Context, tamperer Tamperer) *Network {
	n := &Network{
		life: ctx, tamperer: tamperer,
		pods: map[netip.Addr]*Pod{}, grants: map[string]Grant{}, refusals: map[string][]Refusal{},
	}
	n.Attach(Cluster{Services: func() []*corev1.Service { return nil }})
	return n
}

// Attach gives it a control plane.
func (n *Network) Attach(cluster Cluster) { n.cluster.Store(&cluster) }

// Cluster gives what was attached.
func (n *Network) Cluster() Cluster { return *n.cluster.Load() }

// Add puts a pod on the network.
func (n *Network) Add(pod *Pod) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.pods[pod.IP] = pod
}

// Remove takes it off.
func (n *Network) Remove(pod *Pod) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.pods, pod.IP)
}

// PodAt gives the pod with an address, or nil.
func (n *Network) PodAt(address netip.Addr) *Pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.pods[address.Unmap()]
}

// PodsIn lists a namespace's pods, in no order.
func (n *Network) PodsIn(namespace string) (pods []*Pod) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, pod := range n.pods {
		if pod.Namespace == namespace {
			pods = append(pods, pod)
		}
	}
	return pods
}

// An Endpoint is a pod's port, or with no Pod an Address that this machine dials.
type Endpoint struct {
	Pod     *Pod
	Port    int32
	Address string
}

// Dial connects to it.
func (e Endpoint) Dial(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if e.Pod != nil {
		return e.Pod.Dial(ctx, e.Port)
	}
	return (&net.Dialer{}).DialContext(ctx, "tcp", e.Address)
}
