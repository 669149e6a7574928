package measure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/python"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/daemon"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// traced runs specs on a new sandbox that writes each pod's lines to dir/trace. It calls then before that stops.
func (l Lab) traced(ctx context.Context, dir string, choice report.Selection, then func(Sandbox, report.Run) error) (report.Run, error) {
	lines, operator := filepath.Join(dir, "trace"), filepath.Join(dir, "operator")
	if err := errors.Join(os.RemoveAll(lines), os.RemoveAll(operator), os.MkdirAll(lines, 0o700), os.MkdirAll(operator, 0o700)); err != nil {
		return report.Run{}, err
	}
	box, err := l.Start(ctx, l.Settings, func(o *sandbox.Options) { o.TraceDir, o.GoCoverDir = lines, operator })
	if err != nil {
		return report.Run{}, err
	}
	defer box.Stop()
	l.printf("Running the specs with a tracer in each pod. Their progress is in %s\n", filepath.Join(dir, "console.log"))
	l.Settings.OwnFixtures = true // a line of a pod that the processes share could be any spec's
	record, err := l.do(ctx, dir, l.on(box, choice))
	if err != nil {
		return record, err
	}
	return record, then(box, record)
}

// Coverage shows which lines of KAOS's Python code the chosen specs run.
func (l Lab) Coverage(ctx context.Context, choice report.Selection) error {
	dir, err := l.claim("coverage", ".json")
	if err != nil {
		return err
	}
	if err := errors.Join(os.RemoveAll(dir+".json"), os.RemoveAll(filepath.Join(dir, "html")), l.Settings.NeedOwnSandbox()); err != nil {
		return run.BadInput(err)
	}
	record, err := l.traced(ctx, dir, choice, func(box Sandbox, record report.Run) error {
		trace, err := python.ReadTrace(filepath.Join(dir, "trace"), record)
		if err != nil {
			return err
		} else if len(trace.Lines()) == 0 {
			return fmt.Errorf("no pod ran KAOS's Python code, or E2E_IMAGE_MAP replaces its command. The run:\n%s", record.Console())
		}
		coverage, err := python.Cover(ctx, trace, box.Source(), filepath.Join(dir, "html"), l.Out)
		if err := errors.Join(err, l.coverOperator(ctx, box, filepath.Join(dir, "operator"))); err != nil {
			return err
		}
		for _, share := range append(coverage.Files, coverage.Packages...) {
			l.printf("%5.1f%%  %s\n", share.Percent, share.Name)
		}
		l.printf("%5.1f%%  of the statements in functions. Results: %s.json and %[2]s/html/index.html\n", coverage.Percent, dir)
		return textfile.WriteJSON(dir+".json", coverage)
	})
	if err != nil || record.Green() {
		return err
	}
	return fmt.Errorf("the run was red, so the figures may be low:\n%s", record.Console())
}

// coverOperator stops an operator that was built with -cover, since it writes its counters only as it ends.
func (l Lab) coverOperator(ctx context.Context, box Sandbox, dir string) error {
	has := func(pattern string) bool {
		found, _ := filepath.Glob(filepath.Join(dir, pattern))
		return found != nil
	}
	if !has("covmeta.*") {
		return nil
	}
	c, err := daemon.Target(box.Sandbox).Access.Connect(l.Settings.Limits())
	if err != nil {
		return err
	}
	operator, err := target.FindOperator(ctx, c)
	if operator == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Limits.Ready)
	defer cancel()
	l.printf("The operator's coverage: go tool covdata percent -i %s\n", shell.Quote(dir))
	return errors.Join(c.Delete(ctx, operator), cluster.Until(ctx, func(context.Context) error {
		if !has("covcounters.*") {
			return errors.New("the operator wrote no coverage counters; it must return from main on SIGTERM")
		}
		return nil
	}))
}
