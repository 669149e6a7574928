// Package measure runs the specs many times over, to show what they catch: defects, mutants, coverage and releases.
package measure

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/owned"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/daemon"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// A Lab is what measurements work with. A test gives it fakes.
type Lab struct {
	Settings settings.Settings
	Out      io.Writer
	Do       func(context.Context, run.Request, io.Writer) (report.Run, error)
	// Start starts a sandbox that the measurement owns.
	Start func(context.Context, settings.Settings, func(*sandbox.Options)) (Sandbox, error)
	// Published lists the versions of the agent runtime, the oldest first.
	Published func(context.Context) ([]string, error)
}

// A Sandbox is a running one, with a way to stop it that a test can replace.
type Sandbox struct {
	*sandbox.Sandbox
	Stop func()
}

// New gives a Lab with real runs and sandboxes.
func New(s settings.Settings, out io.Writer) Lab {
	return Lab{
		Settings: s, Out: out, Do: run.Do,
		Start: func(ctx context.Context, s settings.Settings, change func(*sandbox.Options)) (Sandbox, error) {
			running, err := daemon.Start(ctx, s, out, change)
			return Sandbox{running, running.Stop}, err
		},
		Published: func(ctx context.Context) ([]string, error) {
			cache, err := tools.Open(out)
			if err != nil {
				return nil, err
			}
			return cache.Releases(ctx)
		},
	}
}

func (l Lab) printf(format string, args ...any) { fmt.Fprintf(l.Out, format, args...) }

func (l Lab) path(names ...string) string {
	return filepath.Join(l.Settings.Artifacts, filepath.Join(names...))
}

// claim gives the path of a measurement's folder, beside which it writes files with these endings. It refuses to replace a user's.
func (l Lab) claim(name string, endings ...string) (string, error) {
	names := []string{name}
	for _, ending := range endings {
		names = append(names, name+ending)
	}
	return l.path(name), run.BadInput(owned.Claim(l.Settings.Artifacts, names...))
}

// on gives a request for the built-in specs on a box.
func (l Lab) on(box Sandbox, choice report.Selection, ginkgo ...string) run.Request {
	r := run.Request{Settings: l.Settings, Select: selection.Choice{Selection: choice}, Ginkgo: ginkgo}
	if box.Sandbox != nil {
		r.Target = daemon.Target(box.Sandbox)
	}
	return r
}

// do leaves a run's reports in a folder, and its console's output beside them.
func (l Lab) do(ctx context.Context, dir string, r run.Request) (report.Run, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return report.Run{}, run.BadInput(err)
	}
	console, err := os.Create(filepath.Join(dir, "console.log"))
	if err != nil {
		return report.Run{}, run.BadInput(err)
	}
	defer console.Close()
	r.Settings.Artifacts = dir
	return l.Do(ctx, r, console)
}

// resume reads an earlier survey's file into a value, if that had the same subject, and gives this one's.
// A subject changes with the suite, its settings and what else is given.
func (l Lab) resume(path string, into any, given ...any) (subject string, resumed bool) {
	self, _ := os.Executable() // without it, only the settings count
	s := l.Settings
	subject = tools.Digest(fmt.Sprint(tools.Digest(self), given, s.Given, daemon.StartedWith(s, false), tools.Digest(s.KnownFailures), tools.Digest(s.Overlay)))
	var last struct{ Subject string }
	text, _ := os.ReadFile(path)
	return subject, json.Unmarshal(text, &last) == nil && last.Subject == subject && json.Unmarshal(text, into) == nil
}
