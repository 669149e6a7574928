package session

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

func TestTheLayerIsThatOfTheLastObservation(t *testing.T) {
	g, began := NewWithT(t), time.Now()
	at := func(seconds time.Duration) time.Time { return began.Add(seconds * time.Second) }
	exchanges := []trace.Exchange{{At: at(2), Path: "/ns/agent/a/", Status: 200}, {At: at(4), Path: "/ns/mcp/shared-recorder-1/x", Status: 200}}

	g.Expect(layerOf(exchanges, cluster.Request{At: at(1)}, began)).To(Equal(failure.InAgent))
	g.Expect(layerOf(exchanges, cluster.Request{At: at(3)}, began)).To(Equal(failure.InOperator))
	g.Expect(layerOf(exchanges, cluster.Request{At: at(3), Failed: true}, began)).To(Equal(failure.InCluster))
	g.Expect(layerOf(nil, cluster.Request{At: at(-1)}, began)).To(BeEmpty())
}

func TestGivingUpEndsEveryWaitOfOneSessionAlone(t *testing.T) {
	g, one, other := NewWithT(t), New(Input{}, io.Discard), New(Input{}, io.Discard)
	ctx, cancel := one.Bound()
	defer cancel()
	one.GiveUp(lostError{errors.New("gone")})

	g.Eventually(ctx.Done()).Should(BeClosed())
	g.Expect(one.Lost()).To(BeTrue())
	g.Expect(other.Ended()).To(Succeed())
}

func TestARerunRepeatsTheSettingsAsText(t *testing.T) {
	s := New(Input{Settings: settings.Settings{Given: map[string]string{"E2E_EXAMPLES": "my $(pages)", "E2E_ARTIFACTS": "out"}}}, io.Discard)
	NewWithT(t).Expect(s.Variables()).To(Equal("E2E_EXAMPLES='my $(pages)' "))
}

func TestAPageWithNothingToRunIsNamed(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(dir, "runs.md"), []byte("```bash\ntrue\n```\n"), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "prose.md"), []byte("```sh\ntrue\n```\n"), 0o600)).To(Succeed())
	t.Setenv("E2E_EXAMPLES", dir)
	g.Expect(ReadInput()).To(HaveField("Warnings", ContainElement("the example page prose.md has nothing to run")))
}

func TestAnInterruptEndsALaterPartOfALongSpec(t *testing.T) {
	node, interrupt := context.WithCancel(t.Context())
	s := New(Input{}, io.Discard)
	s.Node = node
	s.Info.Limits = timeouts.OnSandbox(1)
	_, outOfTime := s.Bound()
	outOfTime()
	later, cancel := s.Bound()
	defer cancel()
	NewWithT(t).Expect(later.Err()).To(Succeed())
	interrupt()
	NewWithT(t).Expect(later.Err()).To(MatchError(context.Canceled))
}
