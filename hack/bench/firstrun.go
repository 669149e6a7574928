package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// measureFirstRun runs make acceptance in a fresh clone of the last commit, with no build cache and no tools. Go's modules are there already.
func (b *bench) measureFirstRun(ctx context.Context, build build) error {
	scratch, err := os.MkdirTemp("", "kaos-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	clone := filepath.Join(scratch, "clone")
	if _, err := supervisor.Output(ctx, exec.Command("git", "clone", "--quiet", build.checkout, clone)); err != nil {
		return err
	}
	empty := slices.Concat(ownSandbox, []string{
		"GOCACHE=" + filepath.Join(scratch, "go"), "E2E_CACHE=" + filepath.Join(scratch, "tools"), "E2E_ARTIFACTS=" + filepath.Join(clone, "artifacts"),
	})

	began := time.Now()
	if _, err := supervisor.Output(ctx, makeIn(clone, empty, "acceptance", "LABEL=smoke")); err != nil {
		return fmt.Errorf("%sfirst_spec: %w", build.prefix, err)
	}
	program, statErr := os.Stat(filepath.Join(clone, "bin", "kaos-acceptance"))
	run, err := report.Read(filepath.Join(clone, "artifacts", "run.json"))
	if err := errors.Join(statErr, err); err != nil {
		return err
	}
	first := run.Seconds
	for _, spec := range run.Specs {
		if spec.Verdict == report.Passed {
			first = min(first, spec.Start)
		}
	}
	b.keep(build.prefix+"compile", program.ModTime().Sub(began).Seconds())
	b.keep(build.prefix+"first_spec", run.Started.Sub(began).Seconds()+first)
	return nil
}
