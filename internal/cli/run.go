package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/launch"
	"github.com/kaos-acceptance/kaos-acceptance/internal/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// Specs mostly wait, so more processes than cores pay off.
const defaultProcesses = 4

// narrowing holds the flags that choose specs beyond Ginkgo's filters.
type narrowing struct {
	failed bool
	shard  string
	plan   selection.Plan
}

func (n *narrowing) addFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&n.failed, "failed", false, "only the specs that were red in the last run")
	cmd.Flags().StringVar(&n.shard, "shard", "", "only part `i/n` of the specs, split by their recorded durations")
	return cmd
}

func runCommand() *cobra.Command {
	var narrow narrowing
	var watch bool
	cmd := &cobra.Command{Use: "run", Short: "Run the specs (the default)", Long: "Runs the specs, in four processes unless --procs says otherwise."}
	cmd.Flags().BoolVar(&watch, "watch", false, "run again whenever the folder of --agent-package or the binary of --operator changes")
	return withGinkgoFlags(narrow.addFlags(cmd), func(cmd *cobra.Command, line *commandLine, err error) error {
		if err = errors.Join(err, line.noArguments()); watch && err == nil {
			return watchSpecs(cmd.Context(), line, narrow)
		}
		return runSpecs(cmd.Context(), line, narrow, err)
	})
}

// A choice is the checked input of a run, with its specs.
type choice struct {
	session.Input
	selection.Selection
	plan selection.Plan
}

func choose(line *commandLine, narrow narrowing, flagErr error) (c choice, err error) {
	config := line.suite
	c.plan = narrow.plan
	c.Input, err = session.ReadInput()
	if err = errors.Join(flagErr, err, selection.Prepare(&config)); err != nil {
		return c, err
	}
	if narrow.failed {
		if c.plan.Only, err = lastRed(c.Settings.Artifacts); err != nil {
			return c, err
		}
		if line.suite.LabelFilter == "" {
			config.LabelFilter = "" // a slow spec that was red counts too
		}
	}
	config.DryRun = false
	if c.Selection, err = suite.Preview(c.Input, config); err != nil {
		return c, err
	}
	c.plan.Shard = narrow.shard
	return c, c.Narrow(&c.plan)
}

func lastRed(artifacts string) (texts []string, err error) {
	last, err := report.Read(filepath.Join(artifacts, "run.json"))
	for _, spec := range last.Specs {
		if spec.Verdict.Red() {
			texts = append(texts, spec.Text)
		}
	}
	if err == nil && texts == nil {
		err = errNothingRed
	}
	if err != nil {
		return nil, fmt.Errorf("--failed: %w", err)
	}
	return texts, nil
}

var errNothingRed = errors.New("the last run has no red spec, so there is nothing to repeat")

func runSpecs(ctx context.Context, line *commandLine, narrow narrowing, flagErr error) error {
	c, err := choose(line, narrow, flagErr)
	if errors.Is(err, errNothingRed) {
		return badInput(err) // the reports stay: they are what the user has yet to look at
	}
	if vetErr := errors.Join(vet(line)...); err != nil || vetErr != nil {
		return refuse(c.Settings.Artifacts, errors.Join(err, vetErr))
	}
	if err := report.Begin(c.Settings.Artifacts); err != nil {
		return badInput(fmt.Errorf("E2E_ARTIFACTS: %w; name a folder that can be written", err))
	}
	flags := line.ginkgo
	if line.cli.Procs == 0 && !line.cli.Parallel || line.suite.DryRun {
		processes := min(defaultProcesses, c.Groups())
		if line.suite.DryRun {
			processes = 1
		}
		flags = append(flags, "-p=false", fmt.Sprint("--procs=", processes))
	}
	green, err := launch.Run(ctx, launch.Options{Flags: flags, Plan: c.plan, Specs: len(c.Chosen()), ShowGinkgo: line.wantsGinkgosOutput(), Out: cmp.Or(line.out, os.Stdout)})
	if err == nil && !green {
		return errRed
	}
	return err
}

func vet(line *commandLine) []error {
	config := line.suite
	config.LabelFilter = "" // checked with a better message
	_, _, problems := types.VetAndInitializeCLIAndGoConfig(line.cli, types.GoFlagsConfig{})
	flags, _ := types.NewGinkgoFlagSet(nil, nil, nil)
	problems = append(problems, types.VetConfig(flags, config, line.reporter)...)
	for i, problem := range problems {
		if typed, ok := errors.AsType[types.GinkgoError](problem); ok {
			problems[i] = errors.New(strings.TrimSpace(typed.Heading + " " + typed.Message))
		}
	}
	return problems
}

// refuse leaves red reports, so that nobody takes an earlier run's for this one's.
func refuse(artifacts string, problem error) error {
	_, _ = report.Refused(redact.Text(problem.Error())).Publish(artifacts) // the problem may be the folder itself
	return badInput(problem)
}
