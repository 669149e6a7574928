package campaign

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/daemon"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
)

const watchInterval = 200 * time.Millisecond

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
	var last report.Run
	for ctx.Err() == nil {
		seen := digests(watched)
		if r.Target, err = own.refresh(ctx, l); err == nil {
			last, err = l.Do(ctx, r, l.Out)
		}
		if err != nil && !errors.Is(err, run.ErrRed) {
			last = run.Refuse(s.Artifacts, err)
			l.printf("%s\n", last.Problem)
		}
		l.printf("\nWatching %s; Ctrl-C ends it\n", strings.Join(watched, " and "))
		// A change counts once it has stopped, so that a binary is not run half written.
		for last, now := seen, seen; ctx.Err() == nil && (now == seen || now != last); last, now = now, digests(watched) {
			time.Sleep(watchInterval)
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
