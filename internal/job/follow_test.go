package job

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// An answer is the kubelet's to one request for our container's log.
type answer struct {
	status int
	lines  []string
}

// sentTo gives a Job whose pod has a status. Its log has each answer in turn, and then keeps to the last.
func sentTo(t *testing.T, status string, answers ...answer) (*sent, *strings.Builder) {
	g := NewWithT(t)
	var asked atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if name := r.URL.Query().Get("container"); name != container {
			fmt.Fprintln(w, "the log of", name)
			return
		}
		next := answers[min(int(asked.Add(1)), len(answers))-1]
		w.WriteHeader(next.status)
		if r.URL.Query().Get("timestamps") == "true" {
			fmt.Fprint(w, strings.Join(next.lines, ""))
		}
	}))
	t.Cleanup(server.Close)

	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "own", Name: "pod", Labels: map[string]string{"job-name": nameOf("id")}}}
	g.Expect(yaml.UnmarshalStrict([]byte(status), &pod.Status)).To(Succeed())
	limits := timeouts.Limits{React: 500 * time.Millisecond, Ready: 500 * time.Millisecond, Call: 10 * time.Second}
	api, err := cluster.Connect(&rest.Config{Host: server.URL}, limits)
	g.Expect(err).NotTo(HaveOccurred())
	api.Client = fake.NewClientBuilder().WithObjects(pod).Build()

	out := &strings.Builder{}
	s := &sent{Client: api, id: "id", job: &unstructured.Unstructured{}, log: transcript{out: out, folder: t.TempDir()}}
	s.job.SetNamespace("own")
	return s, out
}

func followed(t *testing.T, s *sent) error {
	ctx, cancel := context.WithTimeoutCause(t.Context(), 30*time.Second, fmt.Errorf("%s would wait for ever", t.Name()))
	defer cancel()
	return s.follow(ctx)
}

// The kubelet sorts the statuses by name, so most sidecars come first.
const (
	sidecar      = "{name: istio-proxy, state: {running: {}}}"
	suiteRuns    = "{name: suite, state: {running: {}}}"
	suiteWaits   = "{name: suite, state: {waiting: {reason: PodInitializing}}}"
	suiteCrashed = "{name: suite, state: {terminated: {reason: OOMKilled, exitCode: 137}}}"
)

func TestAJobThatCanGiveNoReportsEndsWithTheCause(t *testing.T) {
	some := answer{http.StatusOK, stamped("Specs chosen: 3")}
	for name, c := range map[string]struct {
		status string
		log    answer
		cause  string
	}{
		"beside a sidecar": {
			"{phase: Running, containerStatuses: [" + sidecar + ", " + suiteCrashed + "]}", some, "no reports: OOMKilled, status 137",
		},
		"after an init container has failed": {
			`{phase: Failed, containerStatuses: [` + suiteWaits + `], initContainerStatuses: [{name: mesh, state: {terminated: {exitCode: 143}}},
			  {name: vault, state: {terminated: {exitCode: 3}}}, {name: later, state: {waiting: {}}}]}`,
			some, "init container vault ended with status 3. That one's log ends:\nthe log of vault",
		},
		"behind an init container that does not end": {
			"{phase: Pending, containerStatuses: [" + suiteWaits + "], initContainerStatuses: [{name: vault, state: {running: {}}}]}",
			some, "waits for the init container vault",
		},
		"behind a native sidecar that keeps exiting": {
			`{phase: Pending, containerStatuses: [` + suiteWaits + `],
			  initContainerStatuses: [{name: mesh, restartCount: 3, state: {waiting: {}}, lastState: {terminated: {exitCode: 2}}}]}`,
			some, "keeps exiting with status 2",
		},
		"while only a sidecar has started": {
			"{phase: Pending, containerStatuses: [" + sidecar + ", {name: suite, state: {waiting: {reason: InvalidImageName, message: no such name}}}]}",
			some, "InvalidImageName: no such name",
		},
		"when the node has refused the pod": {
			"{phase: Failed, reason: OutOfmemory, message: the node is full}", some, "never started: OutOfmemory: the node is full",
		},
		"after an eviction, which takes the log": {
			"{phase: Failed, reason: Evicted, message: no disk, containerStatuses: [" + suiteCrashed + "]}",
			answer{status: http.StatusBadRequest}, "no reports: Evicted: no disk",
		},
		"without the right to read logs": {
			"{phase: Running, containerStatuses: [" + suiteRuns + "]}", answer{status: http.StatusForbidden}, "log cannot be read",
		},
		"when the node stays out of reach": {
			"{phase: Running, containerStatuses: [" + suiteRuns + "]}", answer{status: http.StatusInternalServerError}, "log cannot be read",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, _ := sentTo(t, c.status, c.log)
			NewWithT(t).Expect(followed(t, s)).To(MatchError(ContainSubstring(c.cause)))
		})
	}
}

func TestTheReportsArriveWhateverBecomesOfASidecar(t *testing.T) {
	for name, status := range map[string]string{
		"it runs":         "{phase: Running, containerStatuses: [" + sidecar + ", " + suiteRuns + "]}",
		"it has ended":    "{phase: Running, containerStatuses: [{name: agent, state: {terminated: {exitCode: 1}}}, " + suiteRuns + "]}",
		"it cannot start": "{phase: Pending, containerStatuses: [{name: agent, state: {waiting: {reason: ErrImagePull}}}, " + suiteRuns + "]}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := NewWithT(t)
			log := stamped(append([]string{"one", "two", "three", "four"}, reportLines(g)...)...)
			// The connection is lost among the reports, and the log is rotated meanwhile.
			s, out := sentTo(t, status, answer{http.StatusOK, log[:6]}, answer{http.StatusOK, log[3:]})
			g.Expect(followed(t, s)).To(Succeed())
			g.Expect(out.String()).To(Equal("one\ntwo\nthree\nfour\n"))
			g.Expect(s.log.save()).To(Succeed())
			g.Expect(filepath.Join(s.log.folder, "run.json")).To(BeARegularFile())
		})
	}
}
