package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/compare"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

func compareCommand() *cobra.Command {
	var options compare.Options
	var markdown bool
	cmd := &cobra.Command{
		Use: "compare OLD NEW", Short: "Show what changed between two run.json files; red on a regression", Args: cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, files []string) error {
			before, beforeErr := report.Read(files[0])
			after, afterErr := report.Read(files[1])
			if err := errors.Join(beforeErr, afterErr); err != nil {
				return run.BadInput(err)
			}
			review := compare.Runs(before, after, options)
			if markdown {
				stdout.Print(review.Markdown())
			} else {
				stdout.Print(review.Console())
			}
			return review.Err()
		},
	}
	cmd.Flags().BoolVar(&markdown, "markdown", false, "print Markdown, for a pull request")
	cmd.Flags().BoolVar(&options.AllowGone, "allow-gone", false, "a case that is gone or renamed is no regression")
	return cmd
}
