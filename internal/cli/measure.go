package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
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
	cmd := &cobra.Command{
		Use: "mutants", Short: "Change KAOS's Python code at random, and show which changes the specs catch", Args: cobra.NoArgs,
		Long: "Draws one-line changes of the installed runtime, and runs the specs on each. Started again, it goes on where it stopped.",
	}
	cmd.Flags().IntVar(&draws.Count, "count", 20, "how many mutants")
	harmless := cmd.Flags().Bool("harmless", false, "make changes that keep behaviour, and list the specs that turn red")
	seed := cmd.Flags().Int64("seed", 0, "which ones (default: those of an unfinished survey, or else new ones)")
	cmd.RunE = withSettings(func(ctx context.Context, s settings.Settings) error {
		if cmd.Flags().Changed("seed") {
			draws.Seed = seed
		}
		if *harmless {
			return lab(s).Harmless(ctx, draws)
		}
		return lab(s).Mutants(ctx, draws)
	})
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
