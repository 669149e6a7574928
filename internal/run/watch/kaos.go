package watch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/daemon"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// KAOS repeats a request on one sandbox whenever a local build of KAOS changes, or a spec. Each run reloads what has changed.
func KAOS(ctx context.Context, r run.Request, out io.Writer) error {
	s, specs := r.Settings, ownSpecSources()
	_, err := run.List(r)
	if specs.areNewer() { // the filters may be meant for a spec that this program lacks
		_, err = session.Check(s)
	}
	if errors.Is(err, selection.ErrLost) {
		return err
	}
	files := slices.DeleteFunc([]string{s.AgentPackage, s.Operator, s.PythonString, s.Examples}, func(path string) bool { return !filepath.IsAbs(path) })
	paths := slices.Concat(files, specs.folders())
	if len(paths) == 0 {
		err = errors.Join(err, errors.New("--watch needs something on disk to watch: name a folder in --agent-package, or a binary in --operator; "+
			"to follow the specs' own files, build the program in a checkout"))
	}
	if err != nil {
		return run.BadInput(err)
	}
	var own ownSandbox
	defer own.stop()
	var runner Runner
	return Loop{
		Look: func() ([]string, string) {
			state, _ := specs.look()
			return paths, digests(files) + state
		},
		Do: func() (report.Run, error) {
			if r.Build, err = specs.refresh(ctx, out); err != nil {
				return report.Run{}, err
			}
			if r.Target, err = own.refresh(ctx, s, out); err != nil {
				return report.Run{}, err
			}
			return runner.Do(ctx, r, out)
		},
		Artifacts: s.Artifacts,
		Out:       out,
	}.Run(ctx)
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

// An ownSandbox is the one that --watch starts, unless the settings name one that is up.
type ownSandbox struct {
	running     *sandbox.Sandbox
	startedWith map[string]string
}

// refresh starts it, and again after a change that it cannot reload, such as a new dependency or CRD.
func (o *ownSandbox) refresh(ctx context.Context, s settings.Settings, out io.Writer) (*target.Info, error) {
	if s.Cluster {
		return nil, nil
	}
	wanted := daemon.StartedWith(s, false)
	if o.running == nil || o.running.Failure() != nil || !maps.Equal(o.startedWith, wanted) {
		o.stop()
		running, err := daemon.Start(ctx, s, out, nil)
		if err != nil {
			return nil, err
		}
		*o = ownSandbox{running: running, startedWith: wanted}
	}
	return daemon.Target(o.running), nil
}

func (o *ownSandbox) stop() {
	if o.running != nil {
		o.running.Stop()
		o.running = nil
	}
}
