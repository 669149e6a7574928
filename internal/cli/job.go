package cli

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/job"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
)

func jobCommand() *cobra.Command {
	var options scenario.Options
	var image string
	var printOnly bool
	cmd := &cobra.Command{
		Use: "job [PATH...] --image REF", Short: "Run the specs, or scenarios, as a Job in the cluster",
		Long: "Runs the suite as a Job, follows its log, fetches its reports and removes it. With paths it runs those scenarios.",
	}
	cmd.Flags().StringVar(&image, "image", "", "the suite's image, as a `REF` that the cluster can pull")
	cmd.Flags().BoolVar(&printOnly, "print", false, "only print the objects")
	addPlayFlags(cmd, &options)
	addHostFlag(cmd, &options)
	return withRequest(cmd, uses{narrowing: true, reports: true}, func(cmd *cobra.Command, r run.Request, paths []string) (err error) {
		if len(paths) > 1 && paths[0] == "test" {
			paths = paths[1:]
		}
		if len(paths) > 0 {
			options.Paths = paths
			r = withScenarios(r, options)
			r.Command = r.Command[1:] // without "test"
		} else if options.Live || options.AllowUnchecked || options.Repeat != 1 || options.MinPass != 1 || options.AllowHosts != nil {
			return run.BadInput(errors.New("--live, --repeat, --min-pass, --allow-host and --allow-unchecked are for scenarios; name some"))
		}
		r.Command = append([]string{"job", "--image=" + image}, r.Command...)
		r.Program = os.Args[0]                                                          // and not the pod's
		r.Settings.Cluster = r.Settings.Cluster || r.Settings.Given["E2E_TARGET"] == "" // the only place for a Job
		j, err := job.New(r, image, version())
		if err != nil {
			return err
		} else if printOnly {
			return j.Print(stdout.Writer)
		}
		record, err := j.Run(cmd.Context(), stdout.Writer)
		if err == nil && !record.Green() && !record.DryRun {
			return cmp.Or(record.AddToJobSummary(), run.ErrRed)
		} else if err == nil {
			err = record.AddToJobSummary()
		}
		return err
	})
}

func inJobCommand() *cobra.Command {
	return &cobra.Command{Use: "in-job", Hidden: true, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return job.Inside(cmd.Context(), version(), stdout.Writer)
	}}
}
