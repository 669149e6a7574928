package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kaos-acceptance/kaos-acceptance/hack/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
)

// A defect touches only its own run, so several share the sandbox.
const defectsAtOnce = 4

type trial struct {
	suite        runner.Suite
	env          []string
	dir          string
	label, focus string
}

func defects(ctx context.Context, args []string) error {
	var t trial
	var names string
	var list bool
	err := parse(args, func(flags *flag.FlagSet) {
		flags.StringVar(&names, "defect", "", "")
		flags.StringVar(&t.label, "label", "", "")
		flags.StringVar(&t.focus, "focus", "", "")
		flags.BoolVar(&list, "list", false, "")
	})
	if err != nil {
		return err
	}
	chosen, chooseErr := chooseDefects(names)
	s, err := settings.Load()
	if err := errors.Join(chooseErr, err); err != nil {
		return err
	}
	if list {
		for _, defect := range chosen {
			fmt.Printf("%-28s %s\n", defect.Name, defect.Effect)
		}
		return nil
	}

	build, err := os.MkdirTemp("", "kaos-acceptance-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(build)
	if t.suite, err = runner.Find(ctx, build); err != nil {
		return err
	}
	if !s.Cluster {
		running, err := startSandbox(ctx, false)
		if err != nil {
			return err
		}
		defer running.Stop()
		t.env = runner.On(running)
	}
	t.dir = filepath.Join(s.Artifacts, "defects")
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
		flags = flags[:1]
		for _, defect := range about {
			flags = append(flags, "--focus="+defect.About)
		}
	}
	return t.suite.Run(ctx, filepath.Join(t.dir, cmp.Or(defect, "control")), append(slices.Clone(t.env), "E2E_DEFECT="+defect), flags...)
}

func (t trial) judge(ctx context.Context, chosen []sandbox.Defect, resultPath string) error {
	if err := os.RemoveAll(resultPath); err != nil {
		return err
	}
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
			results[i] = *run.Defect
			fmt.Printf("%-28s %s: %s\n", defect.Name, run.Defect.Verdict, strings.TrimSpace(run.Counts()+" "+run.Problem))
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}

	fmt.Print(matrix(results))
	text, err := json.MarshalIndent(map[string]any{"defects": results}, "", " ")
	if err := errors.Join(err, report.WriteFile(resultPath, text)); err != nil {
		return err
	}
	missed := slices.DeleteFunc(slices.Clone(results), func(d report.Defect) bool { return d.Verdict == report.Caught })
	fmt.Printf("\n%d of %d defects caught. Results: %s\n", len(results)-len(missed), len(results), resultPath)
	if len(missed) > 0 {
		return fmt.Errorf("%d not caught; each has a report in %s", len(missed), t.dir)
	}
	return nil
}
