package node

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

const (
	firstBackoff = time.Second
	maxBackoff   = 30 * time.Second
)

// A container is the life of one container of a pod, over all its runs.
type container struct {
	corev1.Container
	pod  *pod
	init bool

	status corev1.ContainerStatus
	runs   int
	// running is its newest run.
	running isolation.Running
}

func newContainer(p *pod, spec corev1.Container) *container {
	status := corev1.ContainerStatus{Name: spec.Name, Image: spec.Image, State: waiting("ContainerCreating", "")}
	return &container{Container: spec, pod: p, status: status}
}

func waiting(reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

// run keeps the container running as its restart policy asks, until the pod stops.
func (c *container) run() {
	if lack := c.lack(); lack != "" {
		c.wait("NotOnTheSandbox", "the sandbox's node cannot run "+lack)
		return
	}
	image, err := c.pod.node.FindImage(c.pod.Namespace, c.Container)
	if err != nil {
		c.wait("ErrImageNeverPull", err.Error())
		return
	}
	backoff := firstBackoff
	for !c.pod.stopping() {
		again := c.runOnce(image, backoff)
		if !again {
			return
		}
		pause(c.pod.alive, backoff)
		backoff = min(2*backoff, maxBackoff)
	}
}

// runOnce reports whether the container is to be started again.
func (c *container) runOnce(image images.Image, backoff time.Duration) bool {
	log := c.logPath(c.runs)
	running, err := c.start(image, log)
	if err != nil {
		c.wait("CreateContainerConfigError", err.Error())
		return true
	}
	ended := c.supervise(running, log)
	if c.restarts(ended.ExitCode) {
		c.recordBackOff(ended, backoff)
		return true
	}
	c.recordEnd(ended, log)
	return false
}

// recordEnd is for a container that will not run again.
func (c *container) recordEnd(ended *corev1.ContainerStateTerminated, log string) {
	c.update(func() {
		c.status.State = corev1.ContainerState{Terminated: ended}
		c.status.Ready = c.init && ended.ExitCode == 0
	})
	if !c.pod.stopping() {
		c.pod.node.Finished(c.pod.Pod, int(ended.ExitCode), log)
	}
}

func (c *container) recordBackOff(ended *corev1.ContainerStateTerminated, backoff time.Duration) {
	if !c.pod.stopping() {
		c.warn("BackOff", fmt.Sprintf("Back-off restarting container %s, which exited with status %d", c.Name, ended.ExitCode))
	}
	c.update(func() {
		c.status.LastTerminationState = corev1.ContainerState{Terminated: ended}
		c.status.Ready = false
		c.status.State = waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container %s", backoff, c.Name))
	})
}

func (c *container) start(image images.Image, log string) (isolation.Running, error) {
	env, err := c.resolveEnv()
	if err != nil {
		return nil, err
	}
	mounts, err := c.mountVolumes(env)
	if err != nil {
		return nil, err
	}
	return c.pod.sandbox.Start(c.pod.alive, isolation.Container{
		Spec:    c.Container,
		Init:    c.init,
		Image:   image,
		Env:     env,
		Mounts:  mounts,
		Log:     log,
		Token:   c.pod.accountToken,
		EditEnv: func(env map[string]string) { c.pod.node.EditEnv(c.pod.Name, env) },
	})
}

// supervise probes a started process until it ends or the pod stops.
func (c *container) supervise(run isolation.Running, log string) *corev1.ContainerStateTerminated {
	process := run.Process()
	started := metav1.Now()
	c.pod.node.events.Event(c.pod.Pod, corev1.EventTypeNormal, "Started", "Started container "+c.Name)
	c.update(func() {
		c.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}}
		c.status.RestartCount = int32(c.runs)
		c.runs++
		c.running = run
	})

	ctx, endRun := context.WithCancel(c.pod.alive)
	go func() {
		<-process.Done()
		endRun()
	}()
	go c.pod.clock(log).follow(ctx)
	if !c.init {
		c.probe(ctx, endRun)
	}
	<-ctx.Done()

	graceSeconds := ptr.Deref(c.pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	grace, cancel := context.WithTimeout(c.pod.grace, time.Duration(graceSeconds)*time.Second)
	defer cancel()
	run.Stop(grace)
	return c.terminated(process.ExitCode(), started, log)
}

func (c *container) terminated(exitCode int, started metav1.Time, log string) *corev1.ContainerStateTerminated {
	state := &corev1.ContainerStateTerminated{ExitCode: int32(exitCode), Reason: "Completed", StartedAt: started, FinishedAt: metav1.Now()}
	if exitCode == 0 {
		return state
	}
	state.Reason = "Error"
	if c.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
		state.Message = supervisor.Tail(log)
	}
	return state
}

func (c *container) restarts(exitCode int32) bool {
	switch policy := c.pod.Spec.RestartPolicy; {
	case policy == corev1.RestartPolicyNever:
		return false
	case policy == corev1.RestartPolicyAlways && !c.init:
		return true
	default:
		return exitCode != 0
	}
}

func (c *container) succeeded() bool {
	ended := c.status.State.Terminated
	return ended != nil && ended.ExitCode == 0
}

func (c *container) failed() bool {
	ended := c.status.State.Terminated
	return ended != nil && ended.ExitCode != 0
}

func (c *container) warn(reason, message string) {
	c.pod.node.events.Event(c.pod.Pod, corev1.EventTypeWarning, reason, message)
}

// wait says why the container cannot start.
func (c *container) wait(reason, message string) {
	c.warn("Failed", reason+": "+message)
	c.update(func() { c.status.State = waiting(reason, message) })
}

// update changes the container's status, and has the pod report it.
func (c *container) update(change func()) {
	c.pod.mu.Lock()
	change()
	c.pod.mu.Unlock()
	select {
	case c.pod.changed <- struct{}{}:
	default:
	}
}

func (c *container) logPath(run int) string {
	return filepath.Join(c.pod.dir, fmt.Sprintf("%s.%d.log", c.Name, run))
}
