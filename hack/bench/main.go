// Command bench measures the suite against this machine's floor, and writes bench.json.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

type results struct {
	SuiteOverFloor        float64            `json:"suite_over_floor,omitempty"`
	StartOverFloor        float64            `json:"start_over_floor,omitempty"`
	FocusOverFloor        float64            `json:"focus_over_floor,omitempty"`
	SmokeOverFloor        float64            `json:"smoke_over_floor,omitempty"`
	EditOverFloor         float64            `json:"edit_over_floor,omitempty"`
	ScenarioOverFloor     float64            `json:"scenario_over_floor,omitempty"`
	ScenarioScale         float64            `json:"scenario_500_over_50,omitempty"`
	ScenarioEditOverFloor float64            `json:"scenario_edit_over_floor,omitempty"`
	MutantOverFloor       float64            `json:"scenario_mutant_over_floor,omitempty"`
	ShardBalance          float64            `json:"shard_balance,omitempty"`
	Scale                 float64            `json:"scale_100_over_10,omitempty"`
	Seconds               map[string]float64 `json:"seconds"`
	PeakMemoryMB          int                `json:"peak_memory_mb"`
	Cores                 int                `json:"cores"`
	Processes             int                `json:"processes"`
	Shards                map[string]podCost `json:"shards"`
}

// podCost is what a shard would cost on a cluster, over all of its processes.
type podCost struct {
	Pods     int `json:"pods"`
	PodWaits int `json:"pod_waits"`
}

var ownSandbox = []string{"E2E_TARGET=sandbox"}

type bench struct {
	results
	suite binary
	dir   string
	// rounds is how often most steps are timed.
	rounds int
	pods   map[string]int
	// problems are the steps that gave no figure.
	problems error
}

func main() {
	procs := flag.Int("procs", 4, "parallel processes for the whole suite")
	path := flag.String("binary", "bin/kaos-acceptance", "the command to measure; make builds it")
	baseline := flag.String("baseline", "", "another build of the command, or a checkout, to time beside it")
	label := flag.String("label", "", "on a cluster or beside a baseline, a label filter for the whole run")
	rounds := flag.Int("rounds", 2, "on a cluster or beside a baseline, how often to time each run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *procs, *rounds, binary(checkout.Path(*path)), checkout.Path(*baseline), *label)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, procs, rounds int, suite binary, baseline, label string) error {
	s, err := settings.Load()
	if err := errors.Join(err, os.RemoveAll(filepath.Join(s.Artifacts, "bench.json"))); err != nil {
		return err
	}
	b := bench{suite: suite, rounds: rounds, pods: map[string]int{}, dir: filepath.Join(s.Artifacts, "bench"), results: results{
		Seconds: map[string]float64{}, Shards: map[string]podCost{}, Cores: runtime.NumCPU(), Processes: procs,
	}}
	builds, err := b.builds(ctx, baseline)
	switch {
	case err != nil:
		return err
	case s.Cluster:
		return b.measureCluster(ctx, builds, label)
	case baseline != "":
		return b.measureBesideBaseline(ctx, builds, label)
	case label != "":
		return errors.New("LABEL is for a cluster or a baseline; set E2E_TARGET=cluster or BASELINE, or unset it")
	}
	for _, step := range []func(context.Context) error{
		b.measureShards,
		// A shared machine's speed drifts, so the short times are taken next to the floor's.
		b.measureSuite, b.measureSmoke, b.measureFloor, b.onSandbox(b.measureFocus, b.measureScale), b.measureEdit,
		b.measureSuite, b.measureSmoke, b.measureFloor, b.onSandbox(b.measureFocus, b.measureScenarios, b.measureScale),
	} {
		if ctx.Err() == nil {
			b.try(step(ctx))
		}
	}

	floor := b.floor()
	b.Seconds["floor"] = floor
	b.SuiteOverFloor = ratio(b.Seconds["suite"], floor)
	b.StartOverFloor = ratio(b.Seconds["start"], floor)
	b.FocusOverFloor = ratio(b.Seconds["focus"], floor)
	b.SmokeOverFloor = ratio(b.Seconds["smoke"], floor)
	b.EditOverFloor = ratio(b.Seconds["edit"], floor)
	b.ScenarioOverFloor = ratio(b.Seconds["scenario_50"], floor)
	b.ScenarioEditOverFloor = ratio(b.Seconds["scenario_edit"], floor)
	b.MutantOverFloor = ratio(b.Seconds["scenario_mutant"], floor)
	b.ScenarioScale = ratio(b.Seconds["scenario_500"], b.Seconds["scenario_50"])
	b.Scale = ratio(b.Seconds["agents_100"], b.Seconds["agents_10"])
	shards := []float64{b.Seconds["shard_1"], b.Seconds["shard_2"], b.Seconds["shard_3"]}
	b.ShardBalance = ratio(slices.Max(shards), slices.Min(shards))
	return b.publish(b.results)
}

func (b *bench) floor() float64 { return max(b.Seconds["envtest_start"], b.Seconds["litellm_import"]) }

// try lets the other steps go on after one that failed.
func (b *bench) try(err error) { b.problems = errors.Join(b.problems, err) }

// publish writes what was measured, and gives what was not.
func (b *bench) publish(figures any) error {
	text, err := json.MarshalIndent(figures, "", " ")
	fmt.Printf("%s\n", text)
	return errors.Join(b.problems, err, textfile.Write(b.dir+".json", text))
}

func round(value float64) float64 { return math.Round(value*100) / 100 }

// ratio is 0 where a figure is missing.
func ratio(figure, base float64) float64 {
	if base == 0 {
		return 0
	}
	return round(figure / base)
}

func (b *bench) time(name string, work func() error) error {
	start := time.Now()
	if err := work(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	b.keep(name, time.Since(start).Seconds())
	return nil
}

// keep has the shortest of all times under one name. Noise only ever adds.
func (b *bench) keep(name string, seconds float64) {
	seconds = round(seconds)
	b.Seconds[name] = min(seconds, cmp.Or(b.Seconds[name], seconds))
	fmt.Fprintf(os.Stderr, "%-22s %6.2f s\n", name, seconds)
}

// runGreen refuses a red run, whose time would mean nothing.
func (b *bench) runGreen(ctx context.Context, name string, env []string, flags ...string) (report.Run, error) {
	run, err := b.suite.run(ctx, filepath.Join(b.dir, name), env, flags...)
	if err == nil && !run.Green() {
		err = errors.New(run.Console())
	}
	return run, err
}

// measureShards first warms every cache, for all the timed steps. It also counts each label's pods.
func (b *bench) measureShards(ctx context.Context) error {
	err := cmp.Or(sandbox.InstallExtras(ctx, tools.Names(), os.Stderr), b.measureSmoke(ctx))
	for part := 1; part <= 3 && err == nil; part++ {
		err = b.time(fmt.Sprint("shard_", part), func() error {
			run, err := b.runGreen(ctx, "shard", ownSandbox, fmt.Sprintf("--shard=%d/3", part), fmt.Sprint("--procs=", b.Processes))
			for _, spec := range run.Specs {
				cost := b.Shards[spec.Shard()]
				b.Shards[spec.Shard()] = podCost{cost.Pods + spec.Pods, cost.PodWaits + spec.PodWaits}
			}
			return err
		})
	}
	return err
}

func (b *bench) measureSmoke(ctx context.Context) error {
	return b.time("smoke", func() error {
		_, err := b.runGreen(ctx, "smoke", ownSandbox, "--label-filter=smoke")
		return err
	})
}

func (b *bench) measureSuite(ctx context.Context) error {
	peak := sampleMemory()
	defer func() { b.PeakMemoryMB = max(b.PeakMemoryMB, peak()) }()
	return b.time("suite", func() error {
		_, err := b.runGreen(ctx, "suite", ownSandbox, fmt.Sprint("--procs=", b.Processes))
		return err
	})
}

// onSandbox times a sandbox's start, and takes the measurements on it.
func (b *bench) onSandbox(measurements ...func(context.Context, *sandbox.Sandbox) error) func(context.Context) error {
	return func(ctx context.Context) error {
		var running *sandbox.Sandbox
		err := b.time("start", func() (err error) {
			running, err = sandbox.Start(ctx, sandbox.Options{})
			return err
		})
		if err != nil {
			return err
		}
		defer running.Stop()
		for _, measure := range measurements {
			if err := measure(ctx, running); err != nil {
				return err
			}
		}
		return nil
	}
}

func (b *bench) measureFocus(ctx context.Context, running *sandbox.Sandbox) error {
	return b.time("focus", func() error {
		_, err := b.runGreen(ctx, "focus", on(running), "--focus=delegation")
		return err
	})
}
