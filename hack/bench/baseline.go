package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
)

// baselinePrefix starts the names of a baseline's figures.
const baselinePrefix = "baseline_"

// A build is one of those that are timed in turn.
type build struct {
	binary
	prefix string
	// checkout is "" for a baseline that was given as a program.
	checkout string
	// skips are the flags that leave out the specs which the other build lacks.
	skips []string
}

// builds gives this one, and the baseline if there is one. That is a program or a checkout.
func (b *bench) builds(ctx context.Context, baseline string) ([]build, error) {
	own := build{binary: b.suite, checkout: checkout.Root()}
	if baseline == "" {
		return []build{own}, nil
	}
	old := build{binary: binary(baseline), prefix: baselinePrefix}
	info, err := os.Stat(baseline)
	if err != nil {
		return nil, fmt.Errorf("BASELINE must be a program or a checkout: %w", err)
	}
	if info.IsDir() {
		old.checkout = baseline
		old.binary = binary(filepath.Join(baseline, "bin", "kaos-acceptance"))
		if _, err := supervisor.Output(ctx, makeIn(baseline, nil, "build")); err != nil {
			return nil, err
		}
	}
	ours, ourErr := own.specs(ctx)
	theirs, theirErr := old.specs(ctx)
	own.skips = skipping(ours, theirs)
	old.skips = skipping(theirs, ours)
	return []build{own, old}, errors.Join(ourErr, theirErr)
}

// makeIn leaves the compiler's flags to that checkout's own Makefile.
func makeIn(folder string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command("make", args...)
	cmd.Dir = folder
	cmd.Env = slices.Concat(os.Environ(), []string{"GOFLAGS=", "MAKEFLAGS=", "LABEL=", "FOCUS="}, env)
	return cmd
}

// specs gives the texts of the default run.
func (s binary) specs(ctx context.Context) (texts []string, err error) {
	list, err := supervisor.Output(ctx, exec.Command(string(s), "list"))
	for line := range strings.Lines(string(list)) {
		if end := strings.LastIndex(line, "  ["); end > 0 {
			texts = append(texts, line[:end])
		}
	}
	return texts, err
}

// skipping gives the flags that leave out each of the specs that is not among the others.
func skipping(specs, others []string) (flags []string) {
	for _, text := range specs {
		if !slices.Contains(others, text) {
			flags = append(flags, "--skip="+regexp.QuoteMeta(text)+"$")
		}
	}
	return flags
}

// measureRuns times a run of each build, in turn.
func (b *bench) measureRuns(ctx context.Context, builds []build, name string, env []string, filter string) {
	for _, build := range builds {
		b.suite = build.binary
		peak := sampleMemory()
		b.try(b.time(build.prefix+name, func() error {
			run, err := b.runGreen(ctx, build.prefix+name, env, append([]string{"--label-filter=" + filter, fmt.Sprint("--procs=", b.Processes)}, build.skips...)...)
			pods := 0
			for _, spec := range run.Specs {
				pods += spec.Pods
			}
			if err == nil {
				b.pods[build.prefix+name] = pods
			}
			return err
		}))
		if used := peak(); build.prefix == "" {
			b.PeakMemoryMB = max(b.PeakMemoryMB, used)
		}
	}
}

// measureCluster times the smoke specs and the whole run on the user's cluster.
func (b *bench) measureCluster(ctx context.Context, builds []build, label string) error {
	for range b.rounds {
		b.measureRuns(ctx, builds, "smoke", nil, "smoke")
		b.measureRuns(ctx, builds, "suite", nil, label)
	}
	return b.publishSideBySide()
}

// measureBesideBaseline times, each on its own sandbox, the specs that both builds have and a scenario. For a checkout it times the first run too.
func (b *bench) measureBesideBaseline(ctx context.Context, builds []build, label string) error {
	b.measureRuns(ctx, builds, "smoke", ownSandbox, "smoke")
	for range b.rounds {
		b.measureRuns(ctx, builds, "suite", ownSandbox, label)
		b.try(b.measureFloor(ctx))
	}
	for _, build := range builds {
		b.try(b.measureOwnScenario(ctx, build))
	}
	if builds[1].checkout != "" {
		for _, build := range builds {
			b.try(b.measureFirstRun(ctx, build))
		}
	}
	return b.publishSideBySide()
}

// measureOwnScenario uses a sandbox of that build's, which stays up.
func (b *bench) measureOwnScenario(ctx context.Context, build build) error {
	const cases = 50
	dir := filepath.Join(b.dir, build.prefix+"scenario")
	file, err := b.writeScenario(cases)
	if err := errors.Join(err, os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	inShell := func(ctx context.Context, script string) error {
		cmd := exec.Command("bash", "-c", script, string(build.binary), file)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "E2E_WORKDIR="+dir, "E2E_ARTIFACTS="+filepath.Join(dir, "artifacts"))
		_, err := supervisor.Output(ctx, cmd)
		return err
	}
	err = inShell(ctx, `"$0" sandbox up`)
	for range b.rounds {
		if err == nil {
			err = b.time(fmt.Sprint(build.prefix, "scenario_", cases), func() error { return inShell(ctx, `. .sandbox/env; "$0" test "$1"`) })
		}
	}
	return cmp.Or(err, inShell(context.WithoutCancel(ctx), `"$0" sandbox down`))
}

func (b *bench) publishSideBySide() error {
	figures := map[string]any{"seconds": b.Seconds, "pods": b.pods, "over_baseline": overBaseline(b.Seconds, b.pods), "processes": b.Processes}
	if floor := b.floor(); floor > 0 {
		figures["peak_memory_mb"] = b.PeakMemoryMB
		for _, prefix := range []string{"", baselinePrefix} {
			figures[prefix+"suite_over_floor"] = ratio(b.Seconds[prefix+"suite"], floor)
			figures[prefix+"scenario_over_floor"] = ratio(b.Seconds[prefix+"scenario_50"], floor)
		}
	}
	return b.publish(figures)
}

// overBaseline has no ratio where either build has no figure, as for a red run or for specs that start no pod.
func overBaseline(seconds map[string]float64, pods map[string]int) map[string]float64 {
	ratios := map[string]float64{}
	for name, now := range seconds {
		if was := seconds[baselinePrefix+name]; was > 0 {
			ratios[name] = ratio(now, was)
		}
	}
	for name, now := range pods {
		if was := pods[baselinePrefix+name]; was > 0 {
			ratios[name+"_pods"] = ratio(float64(now), float64(was))
		}
	}
	return ratios
}
