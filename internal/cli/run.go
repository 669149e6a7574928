package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/watch"
)

func runCommand() *cobra.Command {
	var watching bool
	cmd := &cobra.Command{Use: "run", Short: "Run the specs (the default)", Long: "Runs the specs, in four processes unless --procs says otherwise.", Args: noArguments}
	cmd.Flags().BoolVar(&watching, "watch", false, "run again, the red specs first, whenever a local build of KAOS or a spec's file changes")
	return withRequest(cmd, uses{narrowing: true, reports: true}, func(cmd *cobra.Command, r run.Request, _ []string) error {
		if watching {
			return watch.KAOS(cmd.Context(), r, stdout.Writer)
		}
		_, err := do(cmd.Context(), r, stdout.Writer)
		return err
	})
}

// do is the one run that a user asked for, so a red one is an error.
func do(ctx context.Context, r run.Request, out io.Writer) (report.Run, error) {
	record, err := run.Do(ctx, r, out)
	if record.Specs != nil {
		err = cmp.Or(err, record.AddToJobSummary())
	}
	if err == nil && !record.Green() && !record.DryRun {
		err = run.ErrRed
	}
	return record, err
}
