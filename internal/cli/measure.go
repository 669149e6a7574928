package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/mutate"
)

func lab(s settings.Settings) measure.Lab { return measure.New(s, stdout.Writer) }

// withChoice gives a command --label and --focus, as make passes them: an empty one chooses nothing.
func withChoice(cmd *cobra.Command, action func(context.Context, settings.Settings, report.Selection) error) *cobra.Command {
	var choice report.Selection
	cmd.Flags().StringVar(&choice.Labels, "label", "", "run the specs of this label `FILTER`")
	focus := cmd.Flags().String("focus", "", "run the specs that match this `REGEXP`")
	cmd.Args, cmd.RunE = cobra.NoArgs, withSettings(func(ctx context.Context, s settings.Settings) error {
		if *focus != "" {
			choice.Focus = []string{*focus}
		}
		return action(ctx, s, choice)
	})
	return cmd
}

func defectsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "defects", Short: "Inject each defect, and show which specs catch it"}
	names := cmd.Flags().String("defect", "", "only these `NAMES`, separated by commas")
	list := cmd.Flags().Bool("list", false, "only list the defects")
	return withChoice(cmd, func(ctx context.Context, s settings.Settings, choice report.Selection) error {
		if s.Defect = cmp.Or(*names, s.Defect); !*list {
			return lab(s).Defects(ctx, choice)
		}
		chosen, err := measure.ChooseDefects(s.Defect)
		for _, defect := range chosen {
			stdout.Printf("%-28s %s\n", defect.Name, defect.Effect)
		}
		return run.BadInput(err)
	})
}

func coverageCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "coverage", Short: "Show which lines of KAOS's Python code the specs run"}
	return withChoice(cmd, func(ctx context.Context, s settings.Settings, choice report.Selection) error {
		return lab(s).Coverage(ctx, choice)
	})
}

func mutantsCommand() *cobra.Command {
	var draws measure.Draws
	var own mutate.Command
	cmd := &cobra.Command{
		Use: "mutants [PATH...]", Short: "Change your application, or KAOS's Python code, and show which changes are caught",
		Long: "With paths, it changes the application of those scenarios, one thing at a time, and lists each change that stays green.\n" +
			"With none, it draws one-line changes of the installed runtime, and runs the specs on each. Started again, that goes on where it stopped.",
	}
	addPlayFlags(cmd, &own.Options)
	addHostFlag(cmd, &own.Options)
	cmd.Flags().Float64Var(&own.MinCaught, "min-caught", 0, "be red if the scenarios catch less than this `SHARE` of the mutants")
	var needPaths []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { needPaths = append(needPaths, flag) })

	cmd.Flags().IntVar(&draws.Count, "count", 20, "how many mutants")
	harmless := cmd.Flags().Bool("harmless", false, "make changes to KAOS that keep behaviour, and list the specs that turn red")
	seed := cmd.Flags().Int64("seed", 0, "which ones (default: those of an unfinished survey of KAOS, or else new ones)")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if cmd.Flags().Changed("seed") {
			draws.Seed = seed
		}
		s, err := readSettings(cmd)
		for _, flag := range needPaths {
			if flag.Changed && len(paths) == 0 {
				err = errors.Join(err, fmt.Errorf("--%s is for the mutants of your own application; name its scenarios", flag.Name))
			}
		}
		if len(paths) > 0 {
			if *harmless {
				err = errors.Join(err, errors.New("--harmless changes KAOS's own code, so it takes no path"))
			}
			if err := errors.Join(err, draws.Check()); err != nil {
				return refuse(cmd, run.BadInput(err))
			}
			own.Paths, own.Count, own.Seed = paths, draws.Count, draws.SeedOrNew()
			return refuse(cmd, own.Do(cmd.Context(), withScenarios(run.Request{Settings: s}, own.Options), stdout.Writer))
		}
		if err != nil {
			return run.BadInput(err)
		}
		if *harmless {
			return lab(s).Harmless(cmd.Context(), draws)
		}
		return lab(s).Mutants(cmd.Context(), draws)
	}
	return cmd
}

func releasesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "releases", Short: "Run the specs on each published agent runtime", Args: noArguments,
		Long: "Runs the specs on each published agent runtime, and writes releases.json and releases.md. Started again, it goes on where it stopped.",
	}
	within := cmd.Flags().String("versions", "*", "only the releases in a `RANGE`, such as \">=0.7.0 <0.9.0\"")
	return withRequest(cmd, uses{}, func(cmd *cobra.Command, r run.Request, _ []string) error {
		return lab(r.Settings).Releases(cmd.Context(), r, *within)
	})
}

func bisectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "bisect --focus TEXT --good V --bad V", Short: "Find the release in which a spec began to fail, or to pass", Args: noArguments,
		Long: "Searches the published agent runtimes between two releases. A known failure counts as a failure.\nWith --good newer than --bad, it finds the release that fixed a fault.",
	}
	good := cmd.Flags().String("good", "", "a `VERSION` on which the spec passes")
	bad := cmd.Flags().String("bad", "", "a `VERSION` on which it fails")
	return withRequest(cmd, uses{}, func(cmd *cobra.Command, r run.Request, _ []string) error {
		return lab(r.Settings).Bisect(cmd.Context(), r, *good, *bad)
	})
}
