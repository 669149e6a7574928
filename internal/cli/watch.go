package cli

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

	"github.com/kaos-acceptance/kaos-acceptance/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
)

const watchInterval = 200 * time.Millisecond

// watchSpecs runs the specs on one sandbox until it is interrupted. Each run reloads what has changed.
func watchSpecs(ctx context.Context, line *commandLine, narrow narrowing) error {
	c, err := choose(line, narrow, nil)
	watched := slices.DeleteFunc([]string{c.Settings.AgentPackage, c.Settings.Operator, c.Settings.PythonString}, func(path string) bool { return !filepath.IsAbs(path) })
	if len(watched) == 0 {
		err = errors.Join(err, errors.New("--watch needs something on disk to watch: name a folder in --agent-package, or a binary in --operator"))
	}
	if err != nil {
		return refuse(c.Settings.Artifacts, err)
	}
	own := watchedSandbox{settings: c.Settings}
	defer own.stop()
	for ctx.Err() == nil {
		seen := digests(watched)
		if err = own.refresh(ctx); err == nil {
			err = runSpecs(ctx, line, narrow, nil)
		} else {
			err = refuse(c.Settings.Artifacts, err)
		}
		if err != nil && !errors.Is(err, errRed) {
			fmt.Fprintln(os.Stderr, redact.Text(err.Error()))
		}
		fmt.Printf("\nWatching %s; Ctrl-C ends it\n", strings.Join(watched, " and "))
		// A change counts once it has stopped, so that a binary is not run half written.
		for last, now := seen, seen; ctx.Err() == nil && (now == seen || now != last); last, now = now, digests(watched) {
			time.Sleep(watchInterval)
		}
	}
	if err != nil {
		return errRed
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
	settings settings.Settings
	running  *sandbox.Sandbox
	// from is what it was started with.
	from map[string]string
}

// refresh starts it, and again after a change that it cannot reload, such as a new dependency or CRD.
func (w *watchedSandbox) refresh(ctx context.Context) (err error) {
	if w.settings.Cluster || w.running != nil && w.running.Failure() == nil && maps.Equal(w.from, startedWith(w.settings, false)) {
		return nil
	}
	w.stop()
	w.from = startedWith(w.settings, false)
	if w.running, err = startSandboxFor(ctx, w.settings, false); err != nil {
		return err
	}
	for _, variable := range runner.On(w.running) {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

func (w *watchedSandbox) stop() {
	if w.running != nil {
		w.running.Stop()
	}
}
