package cli

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/upgrade"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
)

func upgradeCommand() *cobra.Command {
	cmd := rehearsalCommand()
	for _, after := range []bool{false, true} {
		var state string
		half := &cobra.Command{
			Use: "before --state FILE [SCENARIO...]", Short: "Deploy and check what is to survive an upgrade, and leave it running", Args: cobra.ArbitraryArgs,
			RunE: func(cmd *cobra.Command, paths []string) error { return runHalf(cmd.Context(), after, state, paths) },
		}
		if after {
			half.Use, half.Short, half.Args = "after --state FILE", "Check it again, and remove it", cobra.NoArgs
		}
		half.Flags().StringVar(&state, "state", "", "the `FILE` in which the first half tells the second what it left")
		cmd.AddCommand(half)
	}
	return cmd
}

func findScenarios(paths []string) (files []string, err error) {
	files, err = scenario.Find(paths)
	for i := range files {
		files[i], _ = filepath.Abs(files[i]) // it was found from the working folder
	}
	return files, err
}

func runHalf(ctx context.Context, after bool, state string, paths []string) error {
	s, _ := settings.Load() // runSpecs names what is wrong with them
	files, err := findScenarios(paths)
	half := upgrade.Half{After: after, Scenarios: files}
	half.State, _ = filepath.Abs(state)
	switch {
	case state == "":
		err = errors.New("--state must name a file, the same for both halves")
	case !s.Cluster:
		err = errors.New("a run's own sandbox ends with it; set E2E_TARGET=cluster or source the env of sandbox up, or use upgrade --from and --to")
	case files != nil && s.Namespace != "":
		err = errors.New("a scenario keeps its names, so it needs a namespace of its own; unset E2E_NAMESPACE, or leave the scenarios out")
	case err == nil:
		err = half.Register()
	}
	if err != nil {
		return refuse(s.Artifacts, err)
	}
	if after { // an operator that the upgrade lost is a finding, and not something to install
		_ = os.Setenv("OPERATOR_MANAGED_EXTERNALLY", "1")
	}
	var narrow narrowing
	narrow.plan.Command = append([]string{"upgrade", map[bool]string{false: "before", true: "after"}[after], "--state", state}, paths...)
	narrow.plan.Upgrade, _ = json.Marshal(half) // texts
	line := &commandLine{suite: types.NewDefaultSuiteConfig(), reporter: types.NewDefaultReporterConfig(), cli: types.NewDefaultCLIConfig()}
	return runSpecs(ctx, line, narrow, nil)
}
