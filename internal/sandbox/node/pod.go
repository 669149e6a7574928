package node

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
)

const apiRetryInterval = 200 * time.Millisecond

// A pod is the life of one Pod on this node.
type pod struct {
	*corev1.Pod
	node       *Node
	ip, dir    string
	started    metav1.Time
	containers []*container // init containers first
	changed    chan struct{}
	cold       atomic.Bool

	nodeUp context.Context
	alive  context.Context // ends when the pod should stop
	grace  context.Context // ends when it must be killed
	stop   context.CancelFunc
	kill   context.CancelFunc

	mu     sync.Mutex // guards these, and every container's status
	ports  map[int32]int
	stamps map[string][]stamp
}

func newPod(ctx context.Context, n *Node, object *corev1.Pod, ip string) *pod {
	p := &pod{
		Pod: object, node: n, ip: ip, dir: filepath.Join(n.Dir, string(object.UID)), started: metav1.Now(),
		changed: make(chan struct{}, 1), ports: map[int32]int{}, stamps: map[string][]stamp{}, nodeUp: ctx,
	}
	p.grace, p.kill = context.WithCancel(ctx)
	p.alive, p.stop = context.WithCancel(p.grace)
	for i, spec := range slices.Concat(object.Spec.InitContainers, object.Spec.Containers) {
		p.containers = append(p.containers, newContainer(p, spec, i < len(object.Spec.InitContainers)))
	}
	return p
}

func (p *pod) terminate(graceSeconds int64) {
	p.stop()
	time.AfterFunc(time.Duration(graceSeconds)*time.Second, p.kill)
}

func (p *pod) run() {
	api := p.node.Client.CoreV1().Pods(p.Namespace)
	if p.Spec.NodeName == "" {
		p.insist(func(ctx context.Context) error {
			return api.Bind(ctx, &corev1.Binding{
				ObjectMeta: metav1.ObjectMeta{Name: p.Name, UID: p.UID},
				Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
			}, metav1.CreateOptions{})
		})
	}

	var running sync.WaitGroup
	running.Go(p.reportStatus)
	for _, c := range p.containers {
		if !c.init {
			running.Go(c.run)
		} else if c.run(); !c.succeeded() {
			break
		}
	}
	running.Wait()

	p.mu.Lock()
	for port, local := range p.ports {
		if int(port) != local {
			p.node.Ports.Release(local)
		}
	}
	clear(p.ports)
	p.mu.Unlock()
	_ = os.RemoveAll(p.dir) // the sandbox's folder goes as a whole in the end
	p.insist(func(ctx context.Context) error {
		return api.Delete(ctx, p.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(p.UID)),
		})
	})
}

// insist repeats a write until it lands, the pod is gone or replaced, or the node stops.
func (p *pod) insist(write func(context.Context) error) {
	for {
		err := write(p.nodeUp)
		if err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsInvalid(err) || !pause(p.nodeUp, apiRetryInterval) {
			return
		}
	}
}

// localPort is the loopback port that stands for one of the pod's. A hostPort stands for itself.
func (p *pod) localPort(port int32) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if local, ok := p.ports[port]; ok {
		return local, nil
	}
	local := int(port)
	if !slices.ContainsFunc(p.Spec.Containers[0].Ports, func(declared corev1.ContainerPort) bool { return declared.HostPort == port }) {
		var err error
		if local, err = p.node.Ports.Take(); err != nil {
			return 0, err
		}
	}
	p.ports[port] = local
	return local, nil
}

func (p *pod) endpoint(port int32) (Endpoint, bool) {
	if p == nil {
		return Endpoint{}, false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	local, ok := p.ports[port]
	return Endpoint{Pod: p.Name, Address: ports.Address(local)}, ok
}

func (p *pod) serving() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.alive.Err() == nil && !slices.ContainsFunc(p.containers, func(c *container) bool { return !c.status.Ready })
}

func portNumber(containers []corev1.Container, port intstr.IntOrString) int32 {
	for _, container := range containers {
		for _, declared := range container.Ports {
			if port.Type == intstr.String && declared.Name == port.StrVal {
				return declared.ContainerPort
			}
		}
	}
	return port.IntVal
}

// pause reports whether the whole duration passed before ctx ended.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
