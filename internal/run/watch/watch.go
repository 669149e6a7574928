// Package watch repeats a run whenever its files are saved.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/fswatch"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

// A Loop does a run now, and again after each change.
type Loop struct {
	// Look gives the paths to watch, and a text that changes when they do.
	Look func() (paths []string, state string)
	// Do is one run. It gives no specs if there was nothing to run.
	Do func() (report.Run, error)
	// Artifacts gets red reports when a run cannot start.
	Artifacts string
	Out       io.Writer
}

// Run goes on until the context ends, and then ends as the last run did.
func (l Loop) Run(ctx context.Context) error {
	watcher, err := fswatch.New()
	if err != nil {
		return err
	}
	defer watcher.Close()

	var last report.Run
	for seen := "nothing"; ctx.Err() == nil; watcher.Next(ctx) {
		paths, state := l.Look()
		if err := watcher.Add(paths...); err != nil {
			return err
		}
		if state == seen {
			continue
		}
		seen = state
		record, err := l.Do()
		if err != nil && !errors.Is(err, run.ErrRed) && ctx.Err() == nil {
			record = run.Refuse(l.Artifacts, err)
			fmt.Fprintln(l.Out, record.Problem)
		}
		if record.Specs != nil {
			last = record
			fmt.Fprintln(l.Out, "\nWatching for changes; Ctrl-C ends it")
		}
	}
	if !last.Green() {
		return run.ErrRed
	}
	return nil
}
