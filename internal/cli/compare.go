package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

func compareCommand() *cobra.Command {
	return &cobra.Command{Use: "compare OLD NEW", Short: "Show what changed between two run.json files; red on a regression", Args: cobra.ExactArgs(2), RunE: compare}
}

func compare(_ *cobra.Command, files []string) error {
	before, beforeErr := report.Read(files[0])
	after, afterErr := report.Read(files[1])
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return run.BadInput(err)
	}

	var regressions []report.Change
	filtered := 0
	for _, change := range report.Compare(before, after) {
		switch {
		case change.Regression():
			regressions = append(regressions, change)
		case change.Before == report.Filtered || change.After == report.Filtered:
			filtered++
		case change.Before != change.After:
			stdout.Printf("changed     %s -> %s  %s\n", change.Before, change.After, change.Text)
		default:
			stdout.Printf("duration    %.1f s -> %.1f s  %s\n", change.OldSeconds, change.NewSeconds, change.Text)
		}
	}
	if filtered > 0 {
		stdout.Printf("filtered    %d more, each left out of one of the runs\n", filtered)
	}
	for _, change := range regressions {
		stdout.Printf("REGRESSION  %s -> %s  %s\n", change.Before, change.After, change.Text)
	}
	stdout.Printf("before: %s\nafter:  %s\n", before.Counts(), after.Counts())
	if len(regressions) > 0 {
		return fmt.Errorf("%d regressed", len(regressions))
	} else if after.Problem != "" || before.Green() && !after.Green() {
		return fmt.Errorf("the new run is red: %s", after.Problem)
	}
	return nil
}
