// Package node is the sandbox's scheduler and kubelet. It runs each container as a local process.
package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
)

const nodeName = "sandbox"

// Config is what a Node is made of.
type Config struct {
	Client kubernetes.Interface
	Dir    string
	Ports  *ports.Pool
	// FindImage says how a container runs.
	FindImage func(namespace string, container corev1.Container) (images.Image, bool)
	// Cert secures the endpoint for logs and port-forwards. A caller must hold it too.
	Cert tls.Certificate
	// NetworkEnv gives the variables that connect a pod to the pod network.
	NetworkEnv func(namespace, pod string) map[string]string
	// WriteKubeconfig stores API access for a ServiceAccount's token.
	WriteKubeconfig func(path, token string) error
	// EditEnv may change a container's environment just before it starts.
	EditEnv func(namespace, pod string, env map[string]string)
	// Exposed hears of a pod that listens beyond loopback.
	Exposed func(warning string)
	// Finished hears of a container that ended and will not restart.
	Finished func(pod *corev1.Pod, code int, log string)
}

// A Node runs the cluster's pods.
type Node struct {
	Config
	running sync.WaitGroup
	events  record.EventRecorder

	mu     sync.Mutex
	pods   map[types.UID]*pod
	lastIP netip.Addr

	groups    sync.Map // each running container's process group, with its pod's name
	checking  sync.Mutex
	listeners map[string]netip.AddrPort
}

// An Endpoint is a port of a running pod.
type Endpoint struct {
	Pod     string
	Address string
}

// Start registers the node and runs pods until ctx ends.
func Start(ctx context.Context, config Config) (*Node, error) {
	// Kubernetes refuses loopback pod addresses. This range is reserved, and nothing dials it.
	n := &Node{Config: config, pods: map[types.UID]*pod{}, lastIP: netip.MustParseAddr("198.18.0.1")}
	events := record.NewBroadcaster(record.WithContext(ctx))
	events.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: n.Client.CoreV1().Events("")})
	n.events = events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kubelet", Host: nodeName})
	port, err := n.serve(ctx)
	if err != nil {
		return nil, err
	}
	_, err = n.Client.CoreV1().Nodes().Create(ctx, &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: "127.0.0.1"}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(port)}},
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, fmt.Errorf("registering the node: %w", err)
	}

	core := informers.NewSharedInformerFactory(n.Client, 0).Core().V1()
	informer, claims := core.Pods().Informer(), core.PersistentVolumeClaims().Informer()
	if _, err := claims.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: n.dropClaim}); err != nil {
		return nil, err
	}
	n.running.Go(func() { claims.RunWithContext(ctx) })
	_, err = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { n.observe(ctx, object.(*corev1.Pod)) },
		UpdateFunc: func(_, object any) { n.observe(ctx, object.(*corev1.Pod)) },
		DeleteFunc: n.forget,
	})
	n.running.Go(func() { informer.RunWithContext(ctx) })
	n.running.Go(func() { n.watchExposure(ctx) })
	return n, err
}

// Wait returns once every pod's processes have ended, after Start's context has.
func (n *Node) Wait() { n.running.Wait() }

// ByIP finds the listener behind a pod's address and port.
func (n *Node) ByIP(ip string, port int32) (Endpoint, bool) {
	return n.find(func(p *pod) bool { return p.ip == ip }).endpoint(port)
}

// ByService finds a ready pod behind a port of a Service.
func (n *Node) ByService(service *corev1.Service, port corev1.ServicePort) (Endpoint, bool) {
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	found := n.find(func(p *pod) bool {
		return p.Namespace == service.Namespace && !selector.Empty() && selector.Matches(labels.Set(p.Labels)) && p.serving()
	})
	if found == nil {
		return Endpoint{}, false
	}
	return found.endpoint(portNumber(found.Spec.Containers, port.TargetPort))
}

// RunsCold is true for a pod whose program is no fork of a built-in interpreter. Such a program knows that it listens on loopback.
func (n *Node) RunsCold(name string) bool {
	p := n.find(func(p *pod) bool { return p.Name == name })
	return p != nil && p.cold.Load()
}

func (n *Node) find(match func(*pod) bool) *pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.pods {
		if match(p) {
			return p
		}
	}
	return nil
}

func (n *Node) observe(ctx context.Context, object *corev1.Pod) {
	ours := object.Spec.NodeName == nodeName ||
		object.Spec.NodeName == "" && object.Spec.SchedulerName == corev1.DefaultSchedulerName
	if !ours {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	p, known := n.pods[object.UID]
	if !known {
		n.lastIP = n.lastIP.Next()
		p = newPod(ctx, n, object, n.lastIP.String())
		n.pods[object.UID] = p
		n.running.Go(p.run)
	}
	if grace := object.DeletionGracePeriodSeconds; grace != nil {
		p.terminate(*grace)
	}
}

func (n *Node) forget(object any) {
	if tombstone, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = tombstone.Obj
	}
	uid := object.(*corev1.Pod).UID
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.pods[uid]; p != nil {
		p.terminate(0)
		delete(n.pods, uid)
	}
}
