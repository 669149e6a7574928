package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
)

func validateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "validate PATH...", Short: "Check scenarios and their manifests, with no cluster", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			scenarios, err := scenario.LoadPaths(paths)
			for i := 0; err == nil && i < len(scenarios); i++ {
				fmt.Printf("%s is valid. Cases: %d\n", scenarios[i].File(), len(scenarios[i].Cases))
			}
			return run.BadInput(err)
		},
	}
}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init MANIFEST...", Short: "Print a first scenario for your manifests", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			text, err := scenario.Init(paths)
			fmt.Print(text)
			return run.BadInput(err)
		},
	}
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a scenario, for an editor", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Print(string(scenario.Schema)) },
	}
}

func recordCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "record FILE", Short: "Run a scenario with the real models, and print it with their replies",
		Long: "Runs a scenario with the real models, and prints it with their replies as model. The run's own output goes to standard error.",
	}
	return withRequest(cmd, uses{reports: true}, func(cmd *cobra.Command, r run.Request, paths []string) error {
		scenarios, err := scenario.LoadPaths(paths)
		if len(scenarios) > 1 {
			err = errors.New("record takes one scenario file")
		}
		if err != nil {
			return run.BadInput(err)
		}
		r.Specs = scenarioSource(scenario.Options{Paths: paths, Live: true, Repeat: 1, MinPass: 1})
		record, runErr := do(cmd.Context(), r, os.Stderr)
		if runErr != nil && !errors.Is(runErr, run.ErrRed) {
			return runErr
		}
		text, err := scenarios[0].WithReplies(record)
		fmt.Print(text)
		return cmp.Or(err, runErr)
	})
}

func testCommand() *cobra.Command {
	var options scenario.Options
	cmd := &cobra.Command{Use: "test PATH...", Short: "Run scenarios: test your own agents", Long: "Runs scenario files, or the *.scenario.yaml under folders."}
	cmd.Flags().BoolVar(&options.Live, "live", false, "keep the real models, and ignore the scripted replies")
	cmd.Flags().IntVar(&options.Repeat, "repeat", 1, "run each case `N` times, and report its pass rate")
	cmd.Flags().Float64Var(&options.MinPass, "min-pass", 1, "the `SHARE` of a case's runs that must pass")
	return withRequest(cmd, uses{narrowing: true, reports: true}, func(cmd *cobra.Command, r run.Request, paths []string) error {
		options.Paths = paths
		r.Specs = scenarioSource(options)
		_, err := do(cmd.Context(), r, os.Stdout)
		return err
	})
}

func scenarioSource(o scenario.Options) run.Source {
	command := []string{"test"}
	if o.Live {
		command = append(command, "--live", fmt.Sprint("--repeat=", o.Repeat), fmt.Sprint("--min-pass=", o.MinPass))
	}
	return run.Source{Scenarios: &o, Command: append(command, o.Paths...)}
}
