package python

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

func TestAnImprovementForOtherCodeIsLeftOutAndNamed(t *testing.T) {
	var said strings.Builder
	NewWithT(t).Expect(improvementsFor(t.TempDir(), &said)).To(BeEmpty())
	NewWithT(t).Expect(said.String()).To(ContainSubstring("other code: a stream has comments"))
}

func TestEachImprovementFitsThePinnedRuntimeBesideEveryOtherChange(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a download")
	}
	g := NewWithT(t)
	cache, err := tools.Open(io.Discard)
	g.Expect(err).NotTo(HaveOccurred())
	agent, err := cache.Install(t.Context(), "agent")
	g.Expect(err).NotTo(HaveOccurred())
	source := t.TempDir()
	g.Expect(os.CopyFS(filepath.Join(source, "pais"), os.DirFS(filepath.Join(agent.SitePackages(), "pais")))).To(Succeed())

	var said strings.Builder
	changes, err := DrawHarmless(t.Context(), source, 1, 10_000, &said)
	g.Expect(changes, err).To(ContainElements(HaveField("Change", HavePrefix("more events")), HaveField("Change", HaveSuffix("is renamed"))))
	g.Expect(changes).NotTo(ContainElement(HaveField("Change", "_init is renamed")), "an improvement calls it")
	g.Expect(said.String()).NotTo(ContainSubstring("Left out"))

	bench := Bench{Source: source, Run: func(ctx context.Context, _ []string, _ bool) (report.Run, error) {
		output, err := exec.CommandContext(ctx, agent.Bin("python"), "-m", "compileall", "-qf", source).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", output)
		return report.Run{Specs: []report.Spec{passed}}, nil
	}}
	g.Expect(bench.redWith(t.Context(), changes, []string{"any"})).To(BeEmpty())
}

func TestAnImprovementMayMendAKnownFailure(t *testing.T) {
	bench := benchWith(t, func(string, string) report.Spec { return report.Spec{Verdict: report.Failed, Outcome: report.Held} })
	NewWithT(t).Expect(bench.redWith(t.Context(), nil, []string{"mended"})).To(BeEmpty())
}
