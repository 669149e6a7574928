package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
)

const maxMutants = 2000

// A survey is the content of mutants.json.
type survey struct {
	Seed    int64            `json:"seed"`
	Mutants []measure.Mutant `json:"mutants"`
	// Redrawn are those that did not import or start, and so do not count.
	Redrawn []measure.Mutant `json:"redrawn"`
	// Subject changes with the suite and with the runtime. A survey resumes only on its own.
	Subject string `json:"subject"`
}

func mutantsCommand() *cobra.Command {
	var count int
	var seed int64
	var harmless bool
	cmd := &cobra.Command{
		Use: "mutants", Short: "Change KAOS's Python code at random, and show which changes the specs catch", Args: cobra.NoArgs,
		Long: "Draws one-line changes of the installed runtime, and runs the specs on each. Started again, it goes on where it stopped.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			if harmless {
				return tryHarmless(cmd.Context(), count, seed, cmd.Flags().Changed("seed"))
			}
			return mutate(cmd.Context(), count, seed, cmd.Flags().Changed("seed"))
		},
	}
	cmd.Flags().IntVar(&count, "count", 20, "how many mutants")
	cmd.Flags().BoolVar(&harmless, "harmless", false, "make changes that keep behaviour, and list the specs that turn red")
	cmd.Flags().Int64Var(&seed, "seed", 0, "which ones (default: those of an unfinished survey, or else new ones)")
	return cmd
}

func mutate(ctx context.Context, count int, seed int64, seeded bool) error {
	s, err := measuringSettings()
	if err != nil {
		return err
	} else if count < 1 || count > maxMutants {
		return badInput(fmt.Errorf("COUNT or --count must be from 1 to %d", maxMutants))
	}
	dir := filepath.Join(s.Artifacts, "mutants")
	var last survey
	text, _ := os.ReadFile(dir + ".json")
	_ = json.Unmarshal(text, &last) // without a survey to resume, it starts afresh
	v := survey{Seed: seed, Mutants: []measure.Mutant{}, Subject: tools.Digest(tools.Digest(string(runner.Self())) + fmt.Sprint(startedWith(s, false)))}
	if !seeded {
		v.Seed = rand.Int64N(1e9)
	}
	if last.Subject == v.Subject && (seeded && last.Seed == seed && len(last.Mutants) <= count || !seeded && len(last.Mutants) < count) {
		v = last
	}
	control, err := report.Read(filepath.Join(dir, "control", "run.json"))
	if last.Subject != v.Subject || err != nil || !control.Green() {
		if control, err = runControl(ctx, dir); err != nil {
			return err
		}
	}
	if err := writeJSON(dir+".json", v); err != nil {
		return err
	}
	return v.complete(ctx, dir, control, count)
}

func runControl(ctx context.Context, dir string) (report.Run, error) {
	if err := os.RemoveAll(dir + ".json"); err != nil {
		return report.Run{}, err
	}
	running, control, err := runTraced(ctx, filepath.Join(dir, "control"))
	if err != nil {
		return control, err
	}
	running.Stop()
	if !control.Green() {
		return control, fmt.Errorf("the specs are red with no mutant, so a red run would prove nothing:\n%s", control.Console())
	}
	return control, nil
}

func benchOn(running *sandbox.Sandbox, dir string) measure.Bench {
	return measure.Bench{Source: running.Source(), Python: running.Python, Run: func(ctx context.Context, specs []string, untilRed bool) (report.Run, error) {
		flags := []string{fmt.Sprint("--fail-fast=", untilRed), fmt.Sprint("--procs=", min(defaultProcesses, 1+len(specs)/20))}
		for _, text := range specs {
			flags = append(flags, "--focus="+selection.Focus(text))
		}
		return runner.Self().Run(ctx, filepath.Join(dir, "last"), runner.On(running), flags...)
	}}
}

func (v *survey) complete(ctx context.Context, dir string, control report.Run, count int) error {
	trace, err := measure.ReadTrace(filepath.Join(dir, "control", "trace"), control)
	if err != nil {
		return err
	}
	running, err := startSandbox(ctx, false)
	if err != nil {
		return err
	}
	defer running.Stop()
	bench := benchOn(running, dir)
	bench.Trace = trace
	drawn, err := measure.DrawMutants(ctx, running.Source(), v.Seed, 2*count+20, os.Stdout)
	if err := errors.Join(err, bench.Detach()); err != nil {
		return err
	}

	fmt.Printf("Seed %d; %d of %d mutants are done\n", v.Seed, len(v.Mutants), count)
	for next := len(v.Mutants) + len(v.Redrawn); len(v.Mutants) < count && next < len(drawn); next++ {
		began := time.Now()
		mutant, err := bench.Try(ctx, drawn[next])
		if err != nil {
			return err
		}
		if mutant.Verdict == "" {
			v.Redrawn = append(v.Redrawn, mutant)
		} else {
			v.Mutants = append(v.Mutants, mutant)
		}
		fmt.Printf("%3d/%d %-7s %3.0f s  %s:%d  %s\n", len(v.Mutants), count, cmp.Or(mutant.Verdict, "redrawn"), time.Since(began).Seconds(), mutant.File, mutant.Line.Line, mutant.Change)
		if err := writeJSON(dir+".json", v); err != nil {
			return err
		}
	}
	escaped := slices.DeleteFunc(slices.Clone(v.Mutants), func(m measure.Mutant) bool { return m.Verdict == report.Caught })
	for _, m := range escaped {
		fmt.Printf("Escaped %s:%d, with %d specs that reach it: %s\n", m.File, m.Line.Line, m.Tried, m.Change)
	}
	fmt.Printf("%d of %d mutants caught, with seed %d. Results: %s.json\n", len(v.Mutants)-len(escaped), len(v.Mutants), v.Seed, dir)
	return nil
}

func tryHarmless(ctx context.Context, count int, seed int64, seeded bool) error {
	s, err := measuringSettings()
	if err != nil {
		return err
	} else if count < 1 || count > maxMutants {
		return badInput(fmt.Errorf("COUNT or --count must be from 1 to %d", maxMutants))
	} else if !seeded {
		seed = rand.Int64N(1e9)
	}
	contract, err := choose(&commandLine{suite: types.NewDefaultSuiteConfig()}, narrowing{}, nil)
	dir := filepath.Join(s.Artifacts, "harmless")
	if err := errors.Join(err, os.RemoveAll(dir+".json")); err != nil {
		return badInput(err)
	}
	running, err := startSandbox(ctx, false)
	if err != nil {
		return err
	}
	defer running.Stop()
	bench := benchOn(running, dir)
	changes, err := measure.DrawHarmless(ctx, running.Source(), seed, count, os.Stdout)
	if err := errors.Join(err, bench.Detach()); err != nil {
		return err
	}
	var specs []string
	for _, spec := range contract.Chosen() {
		specs = append(specs, spec.Text)
	}
	fmt.Printf("Seed %d; running %d specs with %d harmless changes at once\n", seed, len(specs), len(changes))
	if err := bench.Blame(ctx, changes, specs); err != nil {
		return err
	}
	red := map[string]bool{}
	for i, change := range changes {
		changes[i].Edits, changes[i].Red = nil, append([]string{}, change.Red...)
		for _, spec := range change.Red {
			red[spec] = true
			fmt.Printf("RED for %s:%d (%s): %s\n", change.File, change.Line.Line, change.Change, spec)
		}
	}
	fmt.Printf("%d harmless changes turned %d specs red, with seed %d. Results: %s.json\n", len(changes), len(red), seed, dir)
	if err := writeJSON(dir+".json", map[string]any{"seed": seed, "changes": changes}); err != nil || len(red) == 0 {
		return err
	}
	return errRed
}
