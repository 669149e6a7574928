package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/kaos-acceptance/kaos-acceptance/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/selection"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
)

// A defect touches only its own run, so several share the sandbox.
const defectsAtOnce = 4

type trial struct {
	env          []string
	dir          string
	label, focus string
}

func defectsCommand() *cobra.Command {
	var t trial
	var names string
	var list bool
	cmd := &cobra.Command{
		Use: "defects", Short: "Inject each defect, and show which specs catch it", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return t.try(cmd.Context(), cmp.Or(names, os.Getenv("E2E_DEFECT")), list)
		},
	}
	cmd.Flags().StringVar(&names, "defect", "", "only these `NAMES`, separated by commas")
	cmd.Flags().StringVar(&t.label, "label", "", "run the specs of this label `FILTER`, and not those about the defect")
	cmd.Flags().StringVar(&t.focus, "focus", "", "run the specs that match this `REGEXP`, and not those about the defect")
	cmd.Flags().BoolVar(&list, "list", false, "only list the defects")
	return cmd
}

func (t trial) try(ctx context.Context, names string, list bool) error {
	chosen, chooseErr := chooseDefects(names)
	s, err := loadSettings()
	if t.dir = filepath.Join(s.Artifacts, "defects"); !list {
		err = errors.Join(err, os.RemoveAll(t.dir+".json"))
	}
	if err := errors.Join(chooseErr, err); err != nil {
		return badInput(err)
	}
	if list {
		for _, defect := range chosen {
			fmt.Printf("%-28s %s\n", defect.Name, defect.Effect)
		}
		return nil
	}

	if !s.Cluster {
		running, err := startSandbox(ctx, false)
		if err != nil {
			return err
		}
		defer running.Stop()
		t.env = runner.On(running)
	}
	return t.judge(ctx, chosen, t.dir+".json")
}

func chooseDefects(names string) (chosen []sandbox.Defect, err error) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(names, ",", " ")) {
		defect, err := sandbox.FindDefect(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(chosen, func(other sandbox.Defect) bool { return other.Name == name }) {
			chosen = append(chosen, defect)
		}
	}
	if chosen == nil {
		return sandbox.Defects(), nil
	}
	return chosen, nil
}

// run runs the user's selection of specs, or without one the specs about the defects' behaviour.
func (t trial) run(ctx context.Context, defect string, procs int, about ...sandbox.Defect) (report.Run, error) {
	flags := []string{fmt.Sprint("--procs=", procs), "--label-filter=" + t.label, "--focus=" + t.focus}
	if t.label+t.focus == "" {
		flags = []string{flags[0], "--label-filter=" + selection.Contract}
		for _, defect := range about {
			flags = append(flags, "--focus="+defect.About)
		}
	}
	return runner.Self().Run(ctx, filepath.Join(t.dir, cmp.Or(defect, "control")), append(slices.Clone(t.env), "E2E_DEFECT="+defect), flags...)
}

// confirm keeps a catch only if one of its specs fails again.
func (t trial) confirm(ctx context.Context, defect *report.Defect) error {
	if defect.Verdict != report.Caught {
		return nil
	}
	flags := []string{"--procs=1", "--fail-fast"}
	for _, text := range defect.CaughtBy {
		flags = append(flags, "--focus="+selection.Focus(text))
	}
	again, err := runner.Self().Run(ctx, filepath.Join(t.dir, defect.Name, "again"), append(slices.Clone(t.env), "E2E_DEFECT="+defect.Name), flags...)
	if again.Catchers() == nil {
		defect.Verdict, defect.CaughtBy = report.Escaped, []string{}
	}
	return err
}

func (t trial) judge(ctx context.Context, chosen []sandbox.Defect, resultPath string) error {
	control, err := t.run(ctx, "", min(len(chosen), defectsAtOnce), chosen...)
	if err != nil {
		return err
	}
	if !control.Green() {
		return fmt.Errorf("the control is red, so a red run would prove nothing:\n%s", control.Console())
	}
	fmt.Printf("%s\n%-28s green: %s\n", control.Components, "control", control.Counts())

	results := make([]report.Defect, len(chosen))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(defectsAtOnce)
	for i, defect := range chosen {
		group.Go(func() error {
			run, err := t.run(ctx, defect.Name, 1, defect)
			if err != nil {
				return err
			}
			if run.Defect == nil {
				return fmt.Errorf("%s: %s", defect.Name, run.Problem)
			}
			if err := t.confirm(ctx, run.Defect); err != nil {
				return err
			}
			results[i] = *run.Defect
			fmt.Printf("%-28s %s: %s\n", defect.Name, run.Defect.Verdict, strings.TrimSpace(run.Counts()+" "+run.Problem))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	fmt.Print(matrix(results))
	if err := writeJSON(resultPath, map[string]any{"defects": results}); err != nil {
		return err
	}
	missed := slices.DeleteFunc(slices.Clone(results), func(d report.Defect) bool { return d.Verdict == report.Caught })
	fmt.Printf("\n%d of %d defects caught. Results: %s\n", len(results)-len(missed), len(results), resultPath)
	if len(missed) > 0 {
		return fmt.Errorf("%d not caught; each has a report in %s", len(missed), t.dir)
	}
	return nil
}
