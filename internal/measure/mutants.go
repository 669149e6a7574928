package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/python"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

const maxMutants = 2000

// Draws say which changes to KAOS's code are made.
type Draws struct {
	Count int
	// Seed is nil for that of an unfinished survey, or else a new one.
	Seed *int64
}

// Check refuses a count that is out of range.
func (d Draws) Check() error {
	if d.Count < 1 || d.Count > maxMutants {
		return fmt.Errorf("COUNT or --count must be from 1 to %d", maxMutants)
	}
	return nil
}

// SeedOrNew gives the seed, or a new one.
func (d Draws) SeedOrNew() int64 { return *cmp.Or(d.Seed, new(rand.Int64N(1e9))) }

// A mutantSurvey is the content of mutants.json.
type mutantSurvey struct {
	Seed    int64           `json:"seed"`
	Mutants []python.Mutant `json:"mutants"`
	// Redrawn are those that did not import or start, and so do not count.
	Redrawn []python.Mutant `json:"redrawn"`
	Subject string          `json:"subject"`
}

// Mutants shows which one-line changes the contract's specs catch. Started again, it goes on where it stopped.
func (l Lab) Mutants(ctx context.Context, d Draws) error {
	if err := errors.Join(l.Settings.NeedOwnSandbox(), d.Check()); err != nil {
		return run.BadInput(err)
	}
	var v mutantSurvey
	dir, err := l.claim("mutants", ".json")
	if err != nil {
		return err
	}
	subject, resumed := l.resume(dir+".json", &v)
	if !resumed || d.Seed == nil && len(v.Mutants) >= d.Count || d.Seed != nil && (*d.Seed != v.Seed || len(v.Mutants) > d.Count) {
		v = mutantSurvey{Seed: d.SeedOrNew(), Mutants: []python.Mutant{}, Subject: subject}
	}
	control, err := report.Read(filepath.Join(dir, "control", "run.json"))
	if !resumed || err != nil || !control.Green() {
		if control, err = l.runControl(ctx, dir); err != nil {
			return err
		}
	}
	trace, err := python.ReadTrace(filepath.Join(dir, "control", "trace"), control)
	if err := errors.Join(err, textfile.WriteJSON(dir+".json", v)); err != nil {
		return err
	} else if err := l.tryMutants(ctx, dir, trace, &v, d.Count); err != nil {
		return err
	}
	escaped := slices.DeleteFunc(slices.Clone(v.Mutants), func(m python.Mutant) bool { return m.Verdict == report.Caught })
	for _, m := range escaped {
		l.printf("Escaped %s:%d, with %d specs that reach it: %s\n", m.File, m.Line.Line, m.Tried, m.Change)
	}
	l.printf("%d of %d mutants caught, with seed %d. Results: %s.json\n", len(v.Mutants)-len(escaped), len(v.Mutants), v.Seed, dir)
	return nil
}

func (l Lab) runControl(ctx context.Context, dir string) (report.Run, error) {
	if err := os.RemoveAll(dir + ".json"); err != nil {
		return report.Run{}, err
	}
	return l.traced(ctx, filepath.Join(dir, "control"), report.Selection{}, func(_ Sandbox, control report.Run) error {
		if !control.Green() {
			return fmt.Errorf("the specs are red with no mutant, so a red run would prove nothing:\n%s", control.Console())
		}
		return nil
	})
}

func (l Lab) bench(box Sandbox, dir string) python.Bench {
	return python.Bench{Source: box.Source(), Python: box.Python, Run: func(ctx context.Context, specs []string, untilRed bool) (report.Run, error) {
		processes := min(run.DefaultProcesses, 1+len(specs)/20)
		request := l.on(box, report.Selection{Only: specs}, fmt.Sprint("--fail-fast=", untilRed), fmt.Sprint("--procs=", processes))
		return l.do(ctx, filepath.Join(dir, "last"), request)
	}}
}

func (l Lab) tryMutants(ctx context.Context, dir string, trace *python.Trace, v *mutantSurvey, count int) error {
	box, err := l.Start(ctx, l.Settings, nil)
	if err != nil {
		return err
	}
	defer box.Stop()
	bench := l.bench(box, dir)
	bench.Trace = trace
	drawn, err := python.DrawMutants(ctx, box.Source(), v.Seed, 2*count+20, l.Out)
	if err := errors.Join(err, bench.Detach()); err != nil {
		return err
	}
	l.printf("Seed %d; %d of %d mutants are done\n", v.Seed, len(v.Mutants), count)
	for next := len(v.Mutants) + len(v.Redrawn); len(v.Mutants) < count && next < len(drawn); next++ {
		began := time.Now()
		m, err := bench.Try(ctx, drawn[next])
		if err != nil {
			return err
		}
		if m.Verdict == "" {
			v.Redrawn = append(v.Redrawn, m)
		} else {
			v.Mutants = append(v.Mutants, m)
		}
		l.printf("%3d/%d %-7s %3.0f s  %s:%d  %s\n", len(v.Mutants), count, cmp.Or(m.Verdict, "redrawn"), time.Since(began).Seconds(), m.File, m.Line.Line, m.Change)
		if err := textfile.WriteJSON(dir+".json", v); err != nil {
			return err
		}
	}
	return nil
}
