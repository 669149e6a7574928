package node

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

func TestTheRestartPolicy(t *testing.T) {
	tests := []struct {
		policy, list               string
		afterSuccess, afterFailure bool
	}{
		{"Always", "containers", true, true},
		{"Always", "initContainers", false, true},
		{"OnFailure", "containers", false, true},
		{"OnFailure", "initContainers", false, true},
		{"Never", "containers", false, false},
		{"Never", "initContainers", false, false},
	}
	g := NewWithT(t)
	for _, test := range tests {
		c := testPod(t, "restartPolicy: "+test.policy+", "+test.list+": [{name: main}]").containers[0]
		g.Expect(c.restarts(0)).To(Equal(test.afterSuccess), "%+v", test)
		g.Expect(c.restarts(1)).To(Equal(test.afterFailure), "%+v", test)
	}
}

func TestWhatAnExitSays(t *testing.T) {
	tests := []struct {
		policy          string
		code            int
		reason, message string
	}{
		{"FallbackToLogsOnError", 0, "Completed", ""},
		{"FallbackToLogsOnError", 3, "Error", "last line"},
		{"File", 3, "Error", ""},
	}
	g := NewWithT(t)
	log := filepath.Join(t.TempDir(), "log")
	g.Expect(os.WriteFile(log, []byte("last line\n"), 0o600)).To(Succeed())
	for _, test := range tests {
		state := testContainer(t, "terminationMessagePolicy: "+test.policy).terminated(test.code, metav1.Now(), log)
		g.Expect(state).To(And(HaveField("ExitCode", int32(test.code)), HaveField("Reason", test.reason), HaveField("Message", test.message)))
	}
}

func TestACrashIsRecordedAsABackOff(t *testing.T) {
	g := NewWithT(t)
	c := testContainer(t, "")
	c.status.Ready = true
	crash := &corev1.ContainerStateTerminated{ExitCode: 3}
	c.recordBackOff(crash, 4*time.Second)
	g.Expect(c.status).To(Equal(corev1.ContainerStatus{
		Name:                 "main",
		State:                waiting("CrashLoopBackOff", "back-off 4s restarting failed container main"),
		LastTerminationState: corev1.ContainerState{Terminated: crash},
	}))
	g.Expect(events(c.pod)).To(ConsistOf("Warning BackOff Back-off restarting container main, which exited with status 3"))

	c.pod.stop()
	c.recordBackOff(crash, time.Second)
	g.Expect(events(c.pod)).To(BeEmpty())
}

func TestALastExitIsRecorded(t *testing.T) {
	tests := map[string]struct {
		list            string
		code            int32
		stopped, ready  bool
		reportedAsEnded []int
	}{
		"a container's":                 {list: "containers", reportedAsEnded: []int{0}},
		"an init container's":           {list: "initContainers", ready: true, reportedAsEnded: []int{0}},
		"a failed init container's":     {list: "initContainers", code: 3, reportedAsEnded: []int{3}},
		"one in a pod that is stopping": {list: "containers", code: 143, stopped: true},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			c := testPod(t, test.list+": [{name: main}]").containers[0]
			var reported []int
			c.pod.node.Finished = func(_ *corev1.Pod, code int, _ string) { reported = append(reported, code) }
			if test.stopped {
				c.pod.stop()
			}
			ended := &corev1.ContainerStateTerminated{ExitCode: test.code}
			c.recordEnd(ended, "log")
			g.Expect(c.status).To(Equal(corev1.ContainerStatus{Name: "main", Ready: test.ready, State: corev1.ContainerState{Terminated: ended}}))
			g.Expect(reported).To(Equal(test.reportedAsEnded))
		})
	}
}

// A refusingSandbox starts no container, and notes when it was asked to.
type refusingSandbox struct {
	isolation.Pod
	since   time.Time
	seconds []int
}

func (s *refusingSandbox) Start(context.Context, isolation.Container) (isolation.Running, error) {
	s.seconds = append(s.seconds, int(time.Since(s.since).Seconds()))
	return nil, errors.New("no such program")
}

func TestAContainerThatCannotStartSaysWhy(t *testing.T) {
	tests := map[string]struct {
		fields, reason, message string
		startedAt               []int
	}{
		"the node lacks something": {
			fields: "lifecycle: {postStart: {}}",
			reason: "NotOnTheSandbox", message: "the sandbox's node cannot run a postStart hook: an init container can do its work",
		},
		"its image is unknown": {fields: "image: unknown", reason: "ErrImageNeverPull", message: "no such image"},
		"its Secret is missing": {
			fields: "envFrom: [{secretRef: {name: gone}}]",
			reason: "CreateContainerConfigError", message: `secrets "gone" not found`,
		},
		"it is tried ever less often": {
			reason: "CreateContainerConfigError", message: "no such program",
			startedAt: []int{0, 1, 3, 7, 15, 31, 61, 91},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				c := testContainer(t, test.fields)
				sandbox := &refusingSandbox{since: time.Now()}
				c.pod.sandbox = sandbox
				c.pod.node.FindImage = func(_ string, spec corev1.Container) (image images.Image, err error) {
					if spec.Image == "unknown" {
						err = errors.New("no such image")
					}
					return image, err
				}
				time.AfterFunc(100*time.Second, c.pod.stop)
				c.run()
				g.Expect(c.status.State).To(Equal(waiting(test.reason, test.message)))
				g.Expect(events(c.pod)).To(HaveEach("Warning Failed " + test.reason + ": " + test.message))
				g.Expect(sandbox.seconds).To(Equal(test.startedAt))
			})
		})
	}
}
