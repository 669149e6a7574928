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
	"syscall"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
)

type results struct {
	SuiteOverFloor float64            `json:"suite_over_floor"`
	StartOverFloor float64            `json:"start_over_floor"`
	FocusOverFloor float64            `json:"focus_over_floor"`
	Scale          float64            `json:"scale_100_over_10"`
	Seconds        map[string]float64 `json:"seconds"`
	PeakMemoryMB   int                `json:"peak_memory_mb"`
	Cores          int                `json:"cores"`
	Processes      int                `json:"processes"`
	Shards         map[string]podCost `json:"shards"`
}

// podCost is what a shard would cost on a cluster, when it runs alone in one process.
type podCost struct {
	Pods     int `json:"pods"`
	PodWaits int `json:"pod_waits"`
}

type bench struct {
	results
	suite runner.Suite
	dir   string
}

func main() {
	procs := flag.Int("procs", 4, "parallel processes for the whole suite")
	binary := flag.String("binary", "bin/kaos-acceptance", "the command to measure; make builds it")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *procs, runner.Suite(checkout.Path(*binary)))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, procs int, suite runner.Suite) error {
	s, err := settings.Load()
	if err := errors.Join(err, os.RemoveAll(filepath.Join(s.Artifacts, "bench.json"))); err != nil {
		return err
	}
	b := bench{suite: suite, dir: filepath.Join(s.Artifacts, "bench"), results: results{
		Seconds: map[string]float64{}, Shards: map[string]podCost{}, Cores: runtime.NumCPU(), Processes: procs,
	}}
	for _, step := range []func(context.Context) error{
		b.countPods, b.measureFloor, b.measureSuite, b.measureSandbox, b.measureFloor, b.measureSuite, b.measureSandbox,
	} {
		if err := step(ctx); err != nil {
			return err
		}
	}

	floor := max(b.Seconds["envtest_start"], b.Seconds["litellm_import"])
	b.Seconds["floor"] = floor
	b.SuiteOverFloor, b.StartOverFloor = round(b.Seconds["suite"]/floor), round(b.Seconds["start"]/floor)
	b.FocusOverFloor, b.Scale = round(b.Seconds["focus"]/floor), round(b.Seconds["agents_100"]/b.Seconds["agents_10"])
	text, err := json.MarshalIndent(b.results, "", " ")
	fmt.Printf("%s\n", text)
	return errors.Join(err, report.WriteFile(b.dir+".json", text))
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
	run, err := b.suite.Run(ctx, filepath.Join(b.dir, name), env, flags...)
	if err == nil && !run.Green() {
		err = errors.New(run.Console())
	}
	return run, err
}

// countPods also warms every cache for the timed steps.
func (b *bench) countPods(ctx context.Context) error {
	for _, shard := range report.Shards {
		fmt.Fprintln(os.Stderr, "counting the pods of", shard)
		run, err := b.runGreen(ctx, shard, []string{"E2E_TARGET=sandbox"}, "--procs=1", "--label-filter="+shard)
		if err != nil {
			return err
		}
		var cost podCost
		for _, spec := range run.Specs {
			cost.Pods, cost.PodWaits = cost.Pods+spec.Pods, cost.PodWaits+spec.PodWaits
		}
		b.Shards[shard] = cost
	}
	return nil
}

func (b *bench) measureSuite(ctx context.Context) error {
	peak := sampleMemory()
	defer func() { b.PeakMemoryMB = max(b.PeakMemoryMB, peak()) }()
	return b.time("suite", func() error {
		_, err := b.runGreen(ctx, "suite", []string{"E2E_TARGET=sandbox"}, fmt.Sprint("--procs=", b.Processes))
		return err
	})
}

func (b *bench) measureSandbox(ctx context.Context) error {
	var running *sandbox.Sandbox
	err := b.time("start", func() (err error) {
		running, err = sandbox.Start(ctx, sandbox.Options{})
		return err
	})
	if err != nil {
		return err
	}
	defer running.Stop()
	err = b.time("focus", func() error {
		_, err := b.runGreen(ctx, "focus", runner.On(running), "--focus=delegation")
		return err
	})
	if err != nil {
		return err
	}
	return b.measureScale(ctx, running)
}
