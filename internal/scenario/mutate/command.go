package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/python"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/owned"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

const resultsFile = "mutants.json"

// A Command says which mutants are tried, and how.
type Command struct {
	scenario.Options
	Count int
	Seed  int64
	// MinCaught is the share below which the command is red.
	MinCaught float64
}

// results is the content of mutants.json, as the mutants of KAOS have it.
type results struct {
	Seed    int64    `json:"seed"`
	Mutants []result `json:"mutants"`
	// Redrawn are those that could not be run, and so do not count.
	Redrawn []result `json:"redrawn"`
	Subject string   `json:"subject"`
}

// Do writes mutants.json, and the reports of the run with no mutant. It changes none of the user's files.
func (c Command) Do(ctx context.Context, r run.Request, out io.Writer) (err error) {
	c.IgnoreLock = true
	r.Source = c.Options
	input, inputErr := session.Check(r.Settings)
	keeper := scenario.NewKeeper(input, c.Options, out)
	scenarios, err := c.load(keeper.Session, r)
	if err := cmp.Or(inputErr, err); err != nil {
		return run.BadInput(err)
	}
	artifacts := r.Settings.Artifacts
	if err := cmp.Or(session.Begin(artifacts), owned.Claim(artifacts, "mutants", resultsFile)); err != nil {
		return run.BadInput(err)
	}
	if err := errors.Join(os.RemoveAll(filepath.Join(artifacts, "mutants")), os.RemoveAll(filepath.Join(artifacts, resultsFile))); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, keeper.Close(ctx)) }()
	if err := keeper.Open(ctx); err != nil {
		return err
	}

	s := &survey{bench: &keptBench{keeper, r, map[string]*runner.Runner{}}, scenarios: scenarios, out: out, baseline: baseline{live: c.Live}}
	err = s.begin(ctx)
	for _, note := range slices.Compact(slices.Sorted(slices.Values(keeper.Spec.Notes))) {
		if strings.HasPrefix(note, "WARNING") {
			s.printf("%s\n", note)
		}
	}
	if !s.first.Green() {
		return err
	}
	if err == nil {
		err = c.survey(ctx, s)
	}
	if ctx.Err() != nil {
		err = errors.New("the survey was interrupted")
	}
	return c.publish(s, artifacts, err)
}

// load gives the scenarios that have a case to run.
func (c Command) load(s *session.Session, r run.Request) ([]*format.Scenario, error) {
	if !(c.MinCaught >= 0 && c.MinCaught <= 1) {
		return nil, errors.New("--min-caught is a share from 0 to 1, such as 0.8")
	}
	scenarios, err := c.Load(s)
	for _, each := range scenarios {
		if each.Deployed() {
			return nil, fmt.Errorf("%s: mutants changes a copy of the application, so it needs manifests", each.Position("manifests"))
		}
	}
	if err != nil {
		return nil, err
	}
	listing, err := run.List(r)
	return slices.DeleteFunc(scenarios, func(each *format.Scenario) bool {
		return !slices.ContainsFunc(listing.Chosen(), func(spec selection.Spec) bool { return spec.Container == each.Name })
	}), err
}

func (c Command) survey(ctx context.Context, s *survey) error {
	all, err := mutantsOf(s.scenarios, c.Live, func(programs []string) ([][]python.ToolChange, error) {
		return python.ChangeTools(ctx, programs, s.out)
	})
	if err != nil {
		return err
	}
	if all == nil {
		return errors.New("the application has nothing to change: no server with tools, no second agent and no limit")
	}
	s.printf("With no mutant: %s. Trying %d of %d mutants, with seed %d.\n", s.first.Counts(), min(c.Count, len(all)), len(all), c.Seed)
	if err := s.tryAll(ctx, draw(all, c.Seed), c.Count); err != nil {
		s.results = slices.DeleteFunc(s.results, func(r result) bool { return r.Verdict == report.Caught && !s.anew }) // nothing has confirmed them
		return err
	}
	return nil
}

// publish writes and prints what the survey has found. The reports are red if it ended with a problem, or caught too few.
func (c Command) publish(s *survey, artifacts string, problem error) error {
	tried := s.with(report.Caught, report.Escaped)
	caught := len(s.with(report.Caught))
	switch {
	case problem != nil:
	case tried == nil:
		problem = errors.New("no mutant could be run")
	case float64(caught)/float64(len(tried)) < c.MinCaught:
		problem = fmt.Errorf("%d of %d mutants were caught, which is below --min-caught %v", caught, len(tried), c.MinCaught)
	}
	record := s.first
	record.Mutants = &report.Survey{Seed: c.Seed, Mutants: []report.Mutant{}}
	for _, r := range tried {
		record.Mutants.Mutants = append(record.Mutants.Mutants, r.Mutant)
	}
	if problem != nil {
		record.Problem = problem.Error()
	}
	file := filepath.Join(artifacts, resultsFile)
	content := results{Seed: c.Seed, Mutants: append([]result{}, tried...), Redrawn: append([]result{}, s.with("")...)}
	err := errors.Join(textfile.WriteJSON(file, content), record.Write(artifacts), record.AddToJobSummary())

	s.printGaps()
	s.printf("\n%d of %d mutants caught, with seed %d. Results: %s\n", caught, len(tried), c.Seed, file)
	return errors.Join(problem, err)
}

// printGaps lists together the mutants that one expectation would catch.
func (s *survey) printGaps() {
	var suggestions []string
	escaped := map[string]string{}
	for _, r := range s.with(report.Escaped) {
		if escaped[r.Suggestion] == "" {
			suggestions = append(suggestions, r.Suggestion)
		}
		escaped[r.Suggestion] += fmt.Sprintf("Escaped %s: %s\n", r.place(), r.Change)
	}
	for _, suggestion := range suggestions {
		s.printf("\n%s    %s\n", escaped[suggestion], strings.ReplaceAll(suggestion, "\n", "\n    "))
	}
	for _, r := range s.with("") {
		s.printf("\nNot run, and not counted, %s: %s\n    %s\n", r.place(), r.Change, r.Reason)
	}
}
