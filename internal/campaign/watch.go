package campaign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/watch"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/daemon"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// Watch repeats a request on one sandbox until it is interrupted. Each run reloads what has changed.
func (l Lab) Watch(ctx context.Context, r run.Request) error {
	s := l.Settings
	_, err := run.List(r)
	watched := slices.DeleteFunc([]string{s.AgentPackage, s.Operator, s.PythonString}, func(path string) bool { return !filepath.IsAbs(path) })
	if len(watched) == 0 {
		err = errors.Join(err, errors.New("--watch needs something on disk to watch: name a folder in --agent-package, or a binary in --operator"))
	}
	if err != nil {
		return run.BadInput(err)
	}
	own := watchedSandbox{stage: Stage{Stop: func() {}}}
	defer func() { own.stage.Stop() }()
	return l.whenSaved(ctx, func() ([]string, string) { return watched, digests(watched) }, func() (report.Run, error) {
		if r.Target, err = own.refresh(ctx, l); err != nil {
			return report.Run{}, err
		}
		return l.Do(ctx, r, l.Out)
	})
}

// whenSaved does a run now, and again whenever the state of some paths has changed. It ends as the last run did.
func (l Lab) whenSaved(ctx context.Context, look func() (paths []string, state string), do func() (report.Run, error)) error {
	watcher, err := watch.New()
	if err != nil {
		return err
	}
	defer watcher.Close()
	var last report.Run
	for seen := "nothing"; ctx.Err() == nil; watcher.Next(ctx) {
		watched, now := look()
		if err := watcher.Add(watched...); err != nil {
			return err
		} else if now == seen {
			continue
		}
		seen = now
		record, err := do()
		if err != nil && !errors.Is(err, run.ErrRed) && ctx.Err() == nil {
			record = run.Refuse(l.Settings.Artifacts, err)
			l.printf("%s\n", record.Problem)
		}
		if record.Specs != nil {
			last = record
			l.printf("\nWatching for changes; Ctrl-C ends it\n")
		}
	}
	if !last.Green() {
		return run.ErrRed
	}
	return nil
}

func digests(paths []string) (all string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			all += fmt.Sprint(info.ModTime(), info.Size())
		} else {
			all += tools.Digest(path)
		}
	}
	return all
}

// A watchedSandbox is the one that --watch starts, unless the settings name one that is up.
type watchedSandbox struct {
	stage Stage
	// from is what it was started with.
	from map[string]string
}

// refresh starts it, and again after a change that it cannot reload, such as a new dependency or CRD.
func (w *watchedSandbox) refresh(ctx context.Context, l Lab) (*target.Info, error) {
	if l.Settings.Cluster {
		return nil, nil
	}
	if now := daemon.StartedWith(l.Settings, false); w.stage.Sandbox == nil || w.stage.Failure() != nil || !maps.Equal(w.from, now) {
		w.stage.Stop()
		w.stage, w.from = Stage{Stop: func() {}}, now
		started, err := l.Start(ctx, l.Settings, nil)
		if err != nil {
			return nil, err
		}
		w.stage = started
	}
	return daemon.Target(w.stage.Sandbox), nil
}
