package watch

import (
	"context"
	"io"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

func TestAWatchEndsGreenOnlyIfWhatIsSavedHasPassed(t *testing.T) {
	t.Setenv("GITHUB_STEP_SUMMARY", "")
	g := NewWithT(t)
	green := report.Run{Specs: []report.Spec{{Verdict: report.Passed}}}
	artifacts := t.TempDir()
	watchOnce := func(savedMeanwhile string, runErr error) error {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		state := "first"
		return Loop{
			Look: func() ([]string, string) { return nil, state },
			Do: func() (report.Run, error) {
				state += savedMeanwhile
				stop()
				return green, runErr
			},
			Artifacts: artifacts,
			Out:       io.Discard,
		}.Run(ctx)
	}
	g.Expect(watchOnce("", nil)).To(Succeed())
	g.Expect(watchOnce("", run.ErrRed)).To(MatchError(run.ErrRed), "it was interrupted")
	g.Expect(watchOnce("an edit", nil)).To(MatchError(run.ErrRed))
	g.Expect(report.Read(filepath.Join(artifacts, "run.json"))).To(HaveField("Problem", ContainSubstring("last saved")))
}
