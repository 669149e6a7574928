package node

import (
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	fakecorev1 "k8s.io/client-go/kubernetes/typed/core/v1/fake"
)

// A state is where a container is in its life.
type state func(c *container)

func unstarted(*container) {}

func unready(c *container) {
	c.runs = 1
	c.status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
}

func ready(c *container) {
	unready(c)
	c.status.Ready = true
}

func backingOff(c *container) {
	c.runs = 1
	c.recordBackOff(&corev1.ContainerStateTerminated{ExitCode: 1}, time.Second)
}

func exited(code int32) state {
	return func(c *container) {
		c.runs = 1
		c.pod.node.Finished = func(*corev1.Pod, int, string) {}
		c.recordEnd(&corev1.ContainerStateTerminated{ExitCode: code}, "log")
	}
}

func TestAPodsPhaseAndReadiness(t *testing.T) {
	tests := map[string]struct {
		init, first, second state
		phase               corev1.PodPhase
		ready               corev1.ConditionStatus
	}{
		"nothing has started":             {unstarted, unstarted, unstarted, corev1.PodPending, "False"},
		"the init container runs":         {unready, unstarted, unstarted, corev1.PodPending, "False"},
		"the init container crashes":      {backingOff, unstarted, unstarted, corev1.PodPending, "False"},
		"the init container has failed":   {exited(1), unstarted, unstarted, corev1.PodFailed, "False"},
		"one is yet to start":             {exited(0), ready, unstarted, corev1.PodPending, "False"},
		"one failed before the other ran": {exited(0), exited(1), unstarted, corev1.PodPending, "False"},
		"one is not ready":                {exited(0), ready, unready, corev1.PodRunning, "False"},
		"both are ready":                  {exited(0), ready, ready, corev1.PodRunning, "True"},
		"one crashes":                     {exited(0), ready, backingOff, corev1.PodRunning, "False"},
		"one failed and the other runs":   {exited(0), exited(1), ready, corev1.PodRunning, "False"},
		"both succeeded":                  {exited(0), exited(0), exited(0), corev1.PodSucceeded, "False"},
		"both ended and one failed":       {exited(0), exited(0), exited(1), corev1.PodFailed, "False"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			p := testPod(t, "initContainers: [{name: init}], containers: [{name: first}, {name: second}]")
			test.init(p.containerNamed("init"))
			test.first(p.containerNamed("first"))
			test.second(p.containerNamed("second"))

			status := p.status()
			g.Expect(status.Phase).To(Equal(test.phase))
			g.Expect(status.Conditions).To(HaveExactElements(
				And(HaveField("Type", corev1.PodScheduled), HaveField("Status", corev1.ConditionTrue)),
				And(HaveField("Type", corev1.PodReady), HaveField("Status", test.ready)),
			))
			g.Expect(status.InitContainerStatuses).To(HaveExactElements(HaveField("Name", "init")))
			g.Expect(status.ContainerStatuses).To(HaveExactElements(HaveField("Name", "first"), HaveField("Name", "second")))
			g.Expect(p.serving()).To(Equal(test.ready == corev1.ConditionTrue))
		})
	}
}

func TestOnlyAReadyPodReportsInItsFirstSecond(t *testing.T) {
	tests := map[string]struct {
		state  state
		atOnce int
	}{
		"ready":   {ready, 1},
		"unready": {unready, 0},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				c := testContainer(t, "")
				client := c.pod.node.Client.(*fakecorev1.FakeCoreV1).Fake
				go c.pod.reportStatus()
				c.update(func() { test.state(c) })
				synctest.Wait()
				g.Expect(client.Actions()).To(HaveLen(test.atOnce))

				time.Sleep(startReportDelay) // on synctest's clock
				synctest.Wait()
				g.Expect(client.Actions()).To(ConsistOf(And(HaveField("GetVerb()", "patch"), HaveField("GetSubresource()", "status"))))
			})
		})
	}
}

func TestADeletedPodStopsServingAtOnceAndIsKilledAfterItsGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		c := testContainer(t, "")
		ready(c)
		start := time.Now()
		c.pod.terminate(7)
		g.Expect(c.pod.serving()).To(BeFalse())
		<-c.pod.grace.Done()
		g.Expect(time.Since(start)).To(Equal(7 * time.Second))
	})
}

func TestWhichPodsTheNodeRuns(t *testing.T) {
	for spec, want := range map[string]bool{
		"schedulerName: default-scheduler":                  true,
		"schedulerName: other":                              false,
		"schedulerName: other, nodeName: sandbox":           true,
		"schedulerName: default-scheduler, nodeName: other": false,
	} {
		NewWithT(t).Expect(isOurs(testPod(t, spec).Spec)).To(Equal(want), spec)
	}
}
