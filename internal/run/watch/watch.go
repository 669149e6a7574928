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
	// Do is one run, whose verdict holds for all that is watched.
	Do func() (report.Run, error)
	// Artifacts gets red reports when a run cannot start.
	Artifacts string
	Out       io.Writer
}

// Run goes on until the context ends, and then ends as the last run did. If something was saved after that one began, it ends red.
func (l Loop) Run(ctx context.Context) error {
	watcher, err := fswatch.New()
	if err != nil {
		return err
	}
	defer watcher.Close()

	green, seen := false, "nothing"
	for ; ctx.Err() == nil; watcher.Next(ctx) {
		paths, state := l.Look()
		if err := watcher.Add(paths...); err != nil {
			return err
		}
		if state == seen {
			continue
		}
		seen = state
		record, err := l.Do()
		green = err == nil && record.Green()
		if err != nil && !errors.Is(err, run.ErrRed) {
			fmt.Fprintln(l.Out, run.Refuse(l.Artifacts, err).Problem)
		}
		if ctx.Err() == nil {
			fmt.Fprintln(l.Out, "\nWatching for changes; Ctrl-C ends it")
		}
	}
	if !green {
		return run.ErrRed
	}
	if _, state := l.Look(); state != seen {
		fmt.Fprintln(l.Out, run.Refuse(l.Artifacts, errors.New("the watch ended before it had run what was last saved")).Problem)
		return run.ErrRed
	}
	return nil
}
