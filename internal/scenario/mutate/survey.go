package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// The folders of the runs after the first.
const (
	controlFolder = "mutants/control"
	mutantFolder  = "mutants/last"
)

// A result is one entry of mutants.json.
type result struct {
	report.Mutant
	// Tried is how many cases ran against it.
	Tried   int     `json:"tried"`
	Seconds float64 `json:"seconds"`
	// Reason says why one with no verdict could not be run.
	Reason string `json:"reason,omitempty"`

	mutant *mutant
}

// A survey tries mutants on a bench.
type survey struct {
	bench     bench
	scenarios []*format.Scenario
	out       io.Writer
	baseline
	// anew is true once a run is known to leave something behind that turns the next one red.
	anew    bool
	results []result
}

func (s *survey) printf(format string, args ...any) {
	fmt.Fprint(s.out, report.Printable(redact.Text(fmt.Sprintf(format, args...))))
}

// begin runs the application as it is, twice.
func (s *survey) begin(ctx context.Context) (err error) {
	if s.first, err = s.bench.run(ctx, trial{scenarios: s.scenarios}); err != nil {
		return err
	}
	if !s.first.Green() {
		s.printf("%s", s.first.Console())
		return errors.New("the scenarios are red with no mutant, so a red run would prove nothing; make test green first")
	}
	s.offered = map[string]map[string][]string{}
	for _, each := range s.scenarios {
		s.offered[each.File()] = s.bench.offered(ctx, each)
	}
	s.second, err = s.control(ctx)
	return err
}

// control checks that the deployment is still green with no mutant. If it is not, a new one must be.
func (s *survey) control(ctx context.Context) (report.Run, error) {
	control, err := s.bench.run(ctx, trial{scenarios: s.scenarios, folder: controlFolder})
	if err != nil || control.Green() {
		return control, err
	}
	s.printf("With no mutant, a later run is red: %s\nSo each mutant gets a new deployment. fresh in the cases would save that time.\n", whyRed(control))
	s.anew = true
	control, err = s.bench.run(ctx, trial{scenarios: s.scenarios, folder: controlFolder, anew: true})
	if err == nil && !control.Green() {
		err = fmt.Errorf("with no mutant the scenarios are green at times and red at others, so a red run would prove nothing: %s", whyRed(control))
	}
	return control, err
}

// tryAll takes mutants from the drawn ones until count of them have a verdict.
func (s *survey) tryAll(ctx context.Context, drawn []*mutant, count int) error {
	count = min(count, len(drawn))
	// The mutants of one object follow each other, so that one new pod both ends the last and begins the next.
	slices.SortStableFunc(drawn[:count], func(a, b *mutant) int { return cmp.Compare(a.object.Key(), b.object.Key()) })
	for _, m := range drawn {
		if len(s.with(report.Caught, report.Escaped)) == count {
			break
		}
		r, err := s.try(ctx, m)
		if err != nil {
			return err
		}
		s.results = append(s.results, r)
		s.printf("%3d/%d %s\n", len(s.with(report.Caught, report.Escaped)), count, r)
	}
	return s.confirm(ctx)
}

// confirm tries the caught ones again if an earlier mutant's leftovers, and not they, may have made their runs red.
func (s *survey) confirm(ctx context.Context) error {
	if s.anew || s.with(report.Caught) == nil {
		return nil
	}
	if _, err := s.control(ctx); err != nil || !s.anew {
		return err
	}
	for i, earlier := range s.results {
		if earlier.Verdict != report.Caught {
			continue
		}
		r, err := s.try(ctx, earlier.mutant)
		if err != nil {
			return err
		}
		s.results[i] = r
		s.printf("again %s\n", r)
	}
	return nil
}

func (s *survey) try(ctx context.Context, m *mutant) (result, error) {
	began := time.Now()
	t := trial{scenarios: m.scenarios, mutant: m, anew: s.anew, folder: mutantFolder}
	run, err := s.bench.run(ctx, t)
	if err == nil && s.live && catchers(run) != nil { // a real model may fail once by chance
		run, err = s.bench.run(ctx, t)
	}
	r := result{Mutant: report.Mutant{Change: redact.Text(m.String()), CaughtBy: []string{}}, mutant: m}
	r.File, r.Line = m.locate()
	r.Tried = run.Count(report.Passed, "") + run.Count(report.Failed, "")
	r.Seconds = time.Since(began).Round(10 * time.Millisecond).Seconds()
	switch {
	case catchers(run) != nil:
		r.Verdict = report.Caught
		r.CaughtBy = catchers(run)
	case run.Green():
		r.Verdict = report.Escaped
		r.Suggestion = redact.Text(s.suggest(m, run))
	default:
		r.Reason = whyRed(run)
	}
	return r, err
}

// with lists the results that have one of these verdicts.
func (s *survey) with(verdicts ...string) (results []result) {
	for _, r := range s.results {
		if slices.Contains(verdicts, r.Verdict) {
			results = append(results, r)
		}
	}
	return results
}

func (r result) place() string {
	if r.Line == 0 {
		return r.File
	}
	return fmt.Sprintf("%s:%d", r.File, r.Line)
}

func (r result) String() string {
	return fmt.Sprintf("%-7s %3.0f s  %s  %s", cmp.Or(r.Verdict, "not run"), r.Seconds, r.place(), r.Change)
}
