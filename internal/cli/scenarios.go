package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
)

func validateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "validate PATH...", Short: "Check scenarios and their manifests, with no cluster", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			files, scenarios, err := loadScenarios(paths)
			for i := 0; err == nil && i < len(files); i++ {
				fmt.Printf("%s is valid. Cases: %d\n", files[i], len(scenarios[i].Cases))
			}
			return badInput(err)
		},
	}
}

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use: "init MANIFEST...", Short: "Print a first scenario for your manifests", Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			text, err := scenario.Init(paths)
			fmt.Print(text)
			return badInput(err)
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
	return withGinkgoFlags(cmd, func(cmd *cobra.Command, line *commandLine, err error) error {
		if files, _ := scenario.Find(line.rest); len(files) > 1 {
			return badInput(errors.New("record takes one scenario file"))
		}
		line.out = os.Stderr
		scenarios, runErr := testScenarios(cmd.Context(), line, narrowing{}, scenario.Options{Live: true, Repeat: 1, MinPass: 1}, err)
		if runErr != nil && !errors.Is(runErr, errRed) {
			return runErr
		}
		s, _ := settings.Load() // the run has read them
		run, err := report.Read(filepath.Join(s.Artifacts, "run.json"))
		if err != nil {
			return err
		}
		text, err := scenarios[0].WithReplies(run)
		fmt.Print(text)
		return cmp.Or(err, runErr)
	})
}
