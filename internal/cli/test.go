package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/upgrade"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

const maxRepeats = 1000

func testCommand() *cobra.Command {
	var narrow narrowing
	var options scenario.Options
	cmd := &cobra.Command{Use: "test PATH...", Short: "Run scenarios: test your own agents", Long: "Runs scenario files, or the *.scenario.yaml under folders."}
	cmd.Flags().BoolVar(&options.Live, "live", false, "keep the real models, and ignore the scripted replies")
	cmd.Flags().IntVar(&options.Repeat, "repeat", 1, "run each case `N` times, and report its pass rate")
	cmd.Flags().Float64Var(&options.MinPass, "min-pass", 1, "the `SHARE` of a case's runs that must pass")
	return withGinkgoFlags(narrow.addFlags(cmd), func(cmd *cobra.Command, line *commandLine, err error) error {
		_, err = testScenarios(cmd.Context(), line, narrow, options, err)
		return err
	})
}

func loadScenarios(paths []string) (files []string, scenarios []*scenario.Scenario, err error) {
	if len(paths) == 0 {
		return nil, nil, errors.New("name a scenario file, or a folder that has some")
	}
	if files, err = scenario.Find(paths); err == nil {
		scenarios, err = scenario.LoadAll(files)
	}
	return files, scenarios, err
}

func testScenarios(ctx context.Context, line *commandLine, narrow narrowing, options scenario.Options, flagErr error) (scenarios []*scenario.Scenario, err error) {
	s, _ := settings.Load() // choose names what is wrong with them
	options.Files, scenarios, err = loadScenarios(line.rest)
	if options.Repeat < 1 || options.Repeat > maxRepeats || !(options.MinPass > 0 && options.MinPass <= 1) {
		err = errors.Join(err, fmt.Errorf("--repeat must be from 1 to %d, and --min-pass above 0 and at most 1", maxRepeats))
	}
	for _, one := range scenarios {
		if one.Deployed() && (!options.Live || s.Namespace == "" || !s.Cluster) {
			err = errors.Join(err, fmt.Errorf("%s: with no manifests, a scenario tests agents that are deployed; that needs --live, --target=cluster and --namespace", one.Position("manifests")))
		} else if !one.Deployed() && s.Namespace != "" {
			err = errors.Join(err, fmt.Errorf("%s: manifests keep their names, so they need a namespace of their own; unset E2E_NAMESPACE, or leave them out", one.Position("manifests")))
		}
	}
	if err != nil {
		return nil, refuse(s.Artifacts, errors.Join(flagErr, err))
	}
	scenario.Register(scenarios, options)
	narrow.plan.Command = []string{"test"}
	if options.Live {
		narrow.plan.Command = append(narrow.plan.Command, "--live", fmt.Sprint("--repeat=", options.Repeat), fmt.Sprint("--min-pass=", options.MinPass))
	}
	for i, file := range options.Files {
		narrow.plan.Command = append(narrow.plan.Command, file)
		if scenarios[i].Deployed() {
			narrow.plan.Visit = scenarios[i].FirstAgent()
		}
	}
	narrow.plan.Scenarios, _ = json.Marshal(scenarioPlan{options, workingFolder()}) // texts and numbers
	return scenarios, runSpecs(ctx, line, narrow, flagErr)
}

// A scenarioPlan is what each process of a run needs to register the same cases.
type scenarioPlan struct {
	scenario.Options
	Folder string
}

func workingFolder() string {
	folder, _ := os.Getwd()
	return folder
}

// runSuite is one process of a run.
func runSuite() bool {
	var config types.SuiteConfig
	plan, _ := selection.ReadPlan(&config) // suite.Main reports one that cannot be read
	if plan.Upgrade != nil {
		var half upgrade.Half
		if err := cmp.Or(json.Unmarshal(plan.Upgrade, &half), half.Register()); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return false
		}
	} else if plan.Scenarios != nil {
		var planned scenarioPlan
		err := errors.Join(json.Unmarshal(plan.Scenarios, &planned), os.Chdir(planned.Folder))
		scenarios, loadErr := scenario.LoadAll(planned.Files)
		if err := errors.Join(err, loadErr); err != nil {
			fmt.Fprintln(os.Stderr, err)
			return false
		}
		scenario.Register(scenarios, planned.Options)
	}
	return suite.Main()
}
