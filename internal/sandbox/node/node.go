// Package node is the sandbox's scheduler and kubelet. How a container runs is up to its isolation.
// It does not use virtual-kubelet, which would leave binding, probes, restarts and volumes to us anyway.
package node

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/record"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

const (
	nodeName = "sandbox"
	hostIP   = "127.0.0.1"
)

// Config is what a Node is made of.
type Config struct {
	Client  typedcorev1.CoreV1Interface
	Dir     string
	Ports   *ports.Pool
	Runtime isolation.Runtime
	Network *podnet.Network
	// FindImage says how a container runs. It may have to pull or install the image.
	FindImage func(namespace string, container corev1.Container) (images.Image, error)
	// Cert secures the endpoint for logs and port-forwards. A caller must hold it too.
	Cert tls.Certificate
	// EditEnv may change a container's environment just before it starts.
	EditEnv func(pod string, env map[string]string)
	// ProbeScale multiplies the times of a namespace's probes.
	ProbeScale func(namespace string) float64
	// Finished hears of a container that ended and will not restart.
	Finished func(pod *corev1.Pod, code int, log string)
}

// A Node runs the cluster's pods.
type Node struct {
	Config
	running sync.WaitGroup
	events  record.EventRecorder

	mu   sync.Mutex
	pods map[types.UID]*pod
	// lastIP is at first the one that the pods' gateway has.
	lastIP netip.Addr
}

// Start registers the node and runs pods until ctx ends.
func Start(ctx context.Context, config Config) (*Node, error) {
	n := &Node{Config: config, pods: map[types.UID]*pod{}, lastIP: podnet.PodRange.Addr().Next()}
	events := record.NewBroadcaster(record.WithContext(ctx))
	events.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: n.Client.Events("")})
	n.events = events.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "kubelet", Host: nodeName})
	port, err := n.serve(ctx)
	if err != nil {
		return nil, err
	}
	if err := n.register(ctx, port); err != nil {
		return nil, fmt.Errorf("registering the node: %w", err)
	}
	if err := n.watch(ctx); err != nil {
		return nil, err
	}
	return n, nil
}

func (n *Node) register(ctx context.Context, port int) error {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: nodeName},
		Status: corev1.NodeStatus{
			Addresses:       []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: hostIP}},
			DaemonEndpoints: corev1.NodeDaemonEndpoints{KubeletEndpoint: corev1.DaemonEndpoint{Port: int32(port)}},
			Conditions:      []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		},
	}
	_, err := n.Client.Nodes().Create(ctx, node, metav1.CreateOptions{})
	return err
}

// Informer follows a resource of the core group in all namespaces, once it is run.
func Informer(client typedcorev1.CoreV1Interface, resource string, example runtime.Object) cache.SharedInformer {
	all := cache.NewListWatchFromClient(client.RESTClient(), resource, metav1.NamespaceAll, fields.Everything())
	return cache.NewSharedInformer(all, example, 0)
}

// watch follows the cluster's pods and claims until ctx ends.
func (n *Node) watch(ctx context.Context) error {
	claims := Informer(n.Client, "persistentvolumeclaims", &corev1.PersistentVolumeClaim{})
	if _, err := claims.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: n.dropClaim}); err != nil {
		return err
	}
	pods := Informer(n.Client, "pods", &corev1.Pod{})
	_, err := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { n.observe(ctx, object.(*corev1.Pod)) },
		UpdateFunc: func(_, object any) { n.observe(ctx, object.(*corev1.Pod)) },
		DeleteFunc: n.forget,
	})
	if err != nil {
		return err
	}
	n.running.Go(func() { claims.RunWithContext(ctx) })
	n.running.Go(func() { pods.RunWithContext(ctx) })
	return nil
}

// Wait returns once every pod's processes have ended, after Start's context has.
func (n *Node) Wait() { n.running.Wait() }

func (n *Node) find(namespace, name string) *pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, p := range n.pods {
		if p.Namespace == namespace && p.Name == name {
			return p
		}
	}
	return nil
}

// isOurs is true for a pod that is bound to this node, or that waits for the default scheduler.
func isOurs(spec corev1.PodSpec) bool {
	if spec.NodeName != "" {
		return spec.NodeName == nodeName
	}
	return spec.SchedulerName == corev1.DefaultSchedulerName
}

// observe starts a new pod, and stops one that is being deleted.
func (n *Node) observe(ctx context.Context, object *corev1.Pod) {
	if !isOurs(object.Spec) {
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	p, known := n.pods[object.UID]
	if !known {
		n.lastIP = n.lastIP.Next()
		p = newPod(ctx, n, object, n.lastIP)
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
