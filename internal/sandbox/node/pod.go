package node

import (
	"context"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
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
	member     *podnet.Pod // the pod as the pod network knows it
	// sandbox is nil until the pod runs. If it cannot be made, sandboxErr says why.
	sandbox    isolation.Pod
	sandboxErr error

	nodeUp context.Context    // ends when the node stops
	alive  context.Context    // ends when the pod should stop
	grace  context.Context    // ends when it must be killed
	stop   context.CancelFunc // ends alive
	kill   context.CancelFunc // ends grace

	mu     sync.Mutex // guards these, and every container's status
	clocks map[string]*logClock
}

func newPod(ctx context.Context, n *Node, object *corev1.Pod, ip netip.Addr) *pod {
	p := &pod{
		Pod:     object,
		node:    n,
		ip:      ip.String(),
		dir:     filepath.Join(n.Dir, string(object.UID)),
		started: metav1.Now(),
		changed: make(chan struct{}, 1),
		clocks:  map[string]*logClock{},
		nodeUp:  ctx,
	}
	p.member = &podnet.Pod{Pod: object, IP: ip, Ready: p.serving}
	p.grace, p.kill = context.WithCancel(ctx)
	p.alive, p.stop = context.WithCancel(p.grace)
	for _, spec := range object.Spec.InitContainers {
		c := newContainer(p, spec)
		c.init = true
		p.containers = append(p.containers, c)
	}
	for _, spec := range object.Spec.Containers {
		p.containers = append(p.containers, newContainer(p, spec))
	}
	return p
}

// containerNamed is nil if the pod has no such container.
func (p *pod) containerNamed(name string) *container {
	for _, c := range p.containers {
		if c.Name == name {
			return c
		}
	}
	return nil
}

func (p *pod) stopping() bool { return p.alive.Err() != nil }

func (p *pod) terminate(graceSeconds int64) {
	p.stop()
	time.AfterFunc(time.Duration(graceSeconds)*time.Second, p.kill)
}

// run binds the pod to the node and runs it. Once it has been stopped, run deletes it.
func (p *pod) run() {
	api := p.node.Client.Pods(p.Namespace)
	if p.Spec.NodeName == "" {
		p.retry(func(ctx context.Context) error {
			return api.Bind(ctx, &corev1.Binding{
				ObjectMeta: metav1.ObjectMeta{Name: p.Name, UID: p.UID},
				Target:     corev1.ObjectReference{Kind: "Node", Name: nodeName},
			}, metav1.CreateOptions{})
		})
	}

	leave := p.joinNetwork()
	var running sync.WaitGroup
	running.Go(p.reportStatus)
	for _, c := range p.containers {
		if !c.init {
			running.Go(c.run)
			continue
		}
		c.run()
		if !c.succeeded() {
			break
		}
	}
	running.Wait()

	leave()
	_ = os.RemoveAll(p.dir) // the sandbox's folder goes as a whole in the end
	p.retry(func(ctx context.Context) error {
		return api.Delete(ctx, p.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)),
			Preconditions:      metav1.NewUIDPreconditions(string(p.UID)),
		})
	})
}

// joinNetwork readies what the containers share. Where it cannot, each of them says so.
func (p *pod) joinNetwork() (leave func()) {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		p.sandboxErr = err
		return func() {}
	}
	sandbox, err := p.node.Runtime.NewPod(p.member, p.dir)
	if err != nil {
		p.sandboxErr = err
		return func() {}
	}
	p.mu.Lock()
	p.sandbox = sandbox
	p.mu.Unlock()
	p.member.Dial = sandbox.Dial
	p.node.Network.Add(p.member)
	return func() {
		p.node.Network.Remove(p.member)
		sandbox.Close()
	}
}

// retry repeats a write until it lands, the pod is gone or replaced, or the node stops.
func (p *pod) retry(write func(context.Context) error) {
	for {
		err := write(p.nodeUp)
		goneOrReplaced := apierrors.IsNotFound(err) || apierrors.IsConflict(err) || apierrors.IsInvalid(err)
		if err == nil || goneOrReplaced {
			return
		}
		if !pause(p.nodeUp, apiRetryInterval) {
			return
		}
	}
}

// serving is true while a Service may send the pod requests.
func (p *pod) serving() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !p.stopping() && p.allReady()
}

// allReady needs p.mu.
func (p *pod) allReady() bool {
	return !slices.ContainsFunc(p.containers, func(c *container) bool { return !c.status.Ready })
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
