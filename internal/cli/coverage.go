package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/shell"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

func coverageCommand() *cobra.Command {
	var label, focus string
	cmd := &cobra.Command{
		Use: "coverage", Short: "Show which lines of KAOS's Python code the specs run", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return cover(cmd.Context(), "--label-filter="+label, "--focus="+focus)
		},
	}
	cmd.Flags().StringVar(&label, "label", "", "only the specs of this label `FILTER`")
	cmd.Flags().StringVar(&focus, "focus", "", "only the specs that match this `REGEXP`")
	return cmd
}

// measuringSettings refuses a target in whose pods the suite cannot look.
func measuringSettings() (settings.Settings, error) {
	s, err := loadSettings()
	if err == nil && s.Cluster {
		err = badInput(errors.New("this command starts a sandbox of its own; set E2E_TARGET=sandbox, or unset GATEWAY_URL and OPERATOR_MANAGED_EXTERNALLY"))
	}
	return s, err
}

// runTraced runs specs on a new sandbox that writes each pod's lines to dir/trace. Stop the sandbox that it returns.
func runTraced(ctx context.Context, dir string, flags ...string) (*sandbox.Sandbox, report.Run, error) {
	lines, operator := filepath.Join(dir, "trace"), filepath.Join(dir, "operator")
	if err := errors.Join(os.RemoveAll(lines), os.RemoveAll(operator), os.MkdirAll(lines, 0o700), os.MkdirAll(operator, 0o700)); err != nil {
		return nil, report.Run{}, err
	}
	running, err := startSandbox(ctx, false, func(o *sandbox.Options) { o.TraceDir, o.GoCoverDir = lines, operator })
	if err != nil {
		return nil, report.Run{}, err
	}
	fmt.Printf("Running the specs with a tracer in each pod. Their progress is in %s\n", filepath.Join(dir, "console.log"))
	run, err := runner.Self().Run(ctx, dir, runner.On(running), flags...)
	if err != nil {
		running.Stop()
	}
	return running, run, err
}

func cover(ctx context.Context, flags ...string) error {
	s, err := measuringSettings()
	dir := filepath.Join(s.Artifacts, "coverage")
	if err := errors.Join(os.RemoveAll(dir+".json"), os.RemoveAll(filepath.Join(dir, "html"))); err != nil {
		return badInput(err)
	}
	if err != nil {
		return err
	}
	running, run, err := runTraced(ctx, dir, flags...)
	if err != nil {
		return err
	}
	defer running.Stop()
	trace, err := measure.ReadTrace(filepath.Join(dir, "trace"), run)
	if err != nil {
		return err
	} else if len(trace.Lines()) == 0 {
		return fmt.Errorf("no pod ran KAOS's Python code, or E2E_IMAGE_MAP replaces its command. The run:\n%s", run.Console())
	}
	coverage, err := measure.Cover(ctx, trace, running.Source(), filepath.Join(dir, "html"), os.Stdout)
	if err := errors.Join(err, coverOperator(ctx, running, filepath.Join(dir, "operator"))); err != nil {
		return err
	}
	for _, share := range append(coverage.Files, coverage.Packages...) {
		fmt.Printf("%5.1f%%  %s\n", share.Percent, share.Name)
	}
	fmt.Printf("%5.1f%%  of the statements in functions. Results: %s.json and %[2]s/html/index.html\n", coverage.Percent, dir)
	if err := writeJSON(dir+".json", coverage); err != nil || run.Green() {
		return err
	}
	return fmt.Errorf("the run was red, so the figures may be low:\n%s", run.Console())
}

// coverOperator stops an operator that was built with -cover, since it writes its counters only as it ends.
func coverOperator(ctx context.Context, running *sandbox.Sandbox, dir string) error {
	has := func(pattern string) bool {
		found, _ := filepath.Glob(filepath.Join(dir, pattern))
		return found != nil
	}
	if !has("covmeta.*") {
		return nil
	}
	c, err := new(target.Access{Kubeconfig: running.Kubeconfig}).Connect()
	if err != nil {
		return err
	}
	operator, err := target.FindOperator(ctx, c)
	if operator == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeouts.Ready)
	defer cancel()
	fmt.Printf("The operator's coverage: go tool covdata percent -i %s\n", shell.Quote(dir))
	return errors.Join(c.Delete(ctx, operator), cluster.Until(ctx, func(context.Context) error {
		if !has("covcounters.*") {
			return errors.New("the operator wrote no coverage counters; it must return from main on SIGTERM")
		}
		return nil
	}))
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return report.WriteFile(path, text)
}
