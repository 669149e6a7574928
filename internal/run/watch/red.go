package watch

import (
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

// A Runner does the runs of one watch. Each starts with the specs that were last red.
type Runner struct {
	last report.Run
}

// Do is run.Do. Before the first run, the last one is that in the output folder.
func (w *Runner) Do(ctx context.Context, r run.Request, out io.Writer) (report.Run, error) {
	if len(w.last.Specs) == 0 {
		w.last, _ = report.Read(filepath.Join(r.Settings.Artifacts, "run.json")) // there may be none
	}
	r.First = w.last.Red()
	record, err := run.Do(ctx, r, out)
	if slices.ContainsFunc(record.Specs, func(spec report.Spec) bool { return spec.Process > 0 }) { // or it has shown nothing new
		w.last = record
	}
	return record, err
}
