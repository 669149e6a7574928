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
	SuiteOverFloor        float64            `json:"suite_over_floor"`
	StartOverFloor        float64            `json:"start_over_floor"`
	FocusOverFloor        float64            `json:"focus_over_floor"`
	SmokeOverFloor        float64            `json:"smoke_over_floor"`
	EditOverFloor         float64            `json:"edit_over_floor"`
	ScenarioOverFloor     float64            `json:"scenario_over_floor"`
	ScenarioScale         float64            `json:"scenario_500_over_50"`
	ScenarioEditOverFloor float64            `json:"scenario_edit_over_floor"`
	MutantOverFloor       float64            `json:"scenario_mutant_over_floor"`
	ShardBalance          float64            `json:"shard_balance"`
	Scale                 float64            `json:"scale_100_over_10"`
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
}

func main() {
	procs := flag.Int("procs", 4, "parallel processes for the whole suite")
	path := flag.String("binary", "bin/kaos-acceptance", "the command to measure; make builds it")
	baseline := flag.String("baseline", "", "on a cluster, another build of the command to time beside it")
	label := flag.String("label", "", "on a cluster, a label filter for the whole run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *procs, binary(checkout.Path(*path)), binary(checkout.Path(*baseline)), *label)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, procs int, suite, baseline binary, label string) error {
	s, err := settings.Load()
	if err := errors.Join(err, os.RemoveAll(filepath.Join(s.Artifacts, "bench.json"))); err != nil {
		return err
	}
	b := bench{suite: suite, dir: filepath.Join(s.Artifacts, "bench"), results: results{
		Seconds: map[string]float64{}, Shards: map[string]podCost{}, Cores: runtime.NumCPU(), Processes: procs,
	}}
	if s.Cluster {
		return b.measureCluster(ctx, baseline, label)
	} else if baseline != "" || label != "" {
		return errors.New("BASELINE and LABEL are for a cluster; set E2E_TARGET=cluster, or unset them")
	}
	for _, step := range []func(context.Context) error{
		b.measureShards,
		// A shared machine's speed drifts, so the short times are taken next to the floor's.
		b.measureSuite, b.measureSmoke, b.measureFloor, b.onSandbox(b.measureFocus, b.measureScale), b.measureEdit,
		b.measureSuite, b.measureSmoke, b.measureFloor, b.onSandbox(b.measureFocus, b.measureScenarios, b.measureScale),
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}

	floor := max(b.Seconds["envtest_start"], b.Seconds["litellm_import"])
	b.Seconds["floor"] = floor
	b.SuiteOverFloor, b.StartOverFloor = round(b.Seconds["suite"]/floor), round(b.Seconds["start"]/floor)
	b.FocusOverFloor, b.Scale = round(b.Seconds["focus"]/floor), round(b.Seconds["agents_100"]/b.Seconds["agents_10"])
	b.SmokeOverFloor, b.ScenarioOverFloor = round(b.Seconds["smoke"]/floor), round(b.Seconds["scenario_50"]/floor)
	b.ScenarioScale, b.EditOverFloor = round(b.Seconds["scenario_500"]/b.Seconds["scenario_50"]), round(b.Seconds["edit"]/floor)
	b.ScenarioEditOverFloor = round(b.Seconds["scenario_edit"] / floor)
	b.MutantOverFloor = round(b.Seconds["scenario_mutant"] / floor)
	shards := []float64{b.Seconds["shard_1"], b.Seconds["shard_2"], b.Seconds["shard_3"]}
	b.ShardBalance = round(slices.Max(shards) / slices.Min(shards))
	return b.publish(b.results)
}

func (b *bench) publish(figures any) error {
	text, err := json.MarshalIndent(figures, "", " ")
	fmt.Printf("%s\n", text)
	return errors.Join(err, textfile.Write(b.dir+".json", text))
}

func round(value float64) float64 { return math.Round(value*100) / 100 }

// time keeps the shortest of all times under one name. Noise only ever adds.
func (b *bench) time(name string, work func() error) error {
	start := time.Now()
	if err := work(); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	seconds := round(time.Since(start).Seconds())
	b.Seconds[name] = min(seconds, cmp.Or(b.Seconds[name], seconds))
	fmt.Fprintf(os.Stderr, "%-15s %6.2f s\n", name, seconds)
	return nil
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
