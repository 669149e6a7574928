package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// A trial is one run of some scenarios.
type trial struct {
	scenarios []*format.Scenario
	// mutant is nil for the application as it is.
	mutant *mutant
	// anew leaves nothing of the last deployment.
	anew bool
	// folder is that of its reports, inside the artifacts.
	folder string
}

// A bench keeps the scenarios deployed. A test gives a survey a fake.
type bench interface {
	// run gives no error for a run that is red, or whose pods do not come up.
	run(context.Context, trial) (report.Run, error)
	// offered names the tools and delegations of each agent, as it ran last.
	offered(context.Context, *format.Scenario) map[string][]string
}

type keptBench struct {
	keeper  *scenario.Keeper
	request run.Request
	running map[string]*runner.Runner
}

func (b *keptBench) run(ctx context.Context, t trial) (report.Run, error) {
	o := b.keeper.Options
	o.Paths, o.Packed = nil, nil
	o.Changed, o.Standing, o.Refused = map[string]string{}, map[string]string{}, map[string]failure.Failure{}
	for _, s := range t.scenarios {
		o.Packed = append(o.Packed, s.Packed) // so that a file which is saved meanwhile changes nothing
		if t.mutant != nil {
			o.Changed[s.File()] = t.mutant.in(s)
		}
	}
	changed, err := o.Load(b.keeper.Session)
	if err != nil {
		return report.Run{}, err
	}
	for _, s := range changed {
		if t.anew {
			err = errors.Join(err, b.keeper.Forget(ctx, s))
		}
		running, _, refusal := b.keeper.Deploy(ctx, s)
		if running != nil {
			b.running[s.File()] = running
			o.Standing[s.File()] = running.Namespace.Name
		}
		if refusal != nil {
			o.Refused[s.File()] = failure.FromError(refusal)
		}
	}
	if err := cmp.Or(ctx.Err(), b.keeper.Ended(), err); err != nil {
		return report.Run{}, err
	}
	r := b.request
	r.Source = o
	r.Target = &b.keeper.Info
	r.Settings.Artifacts = filepath.Join(r.Settings.Artifacts, t.folder)
	r.Ginkgo = []string{fmt.Sprint("--fail-fast=", t.mutant != nil)}
	return run.Do(ctx, r, io.Discard)
}

func (b *keptBench) offered(ctx context.Context, s *format.Scenario) map[string][]string {
	names := map[string][]string{}
	for _, agent := range s.Objects.All(cluster.Agent) {
		names[agent.GetName()] = offeredTo(ctx, b.running[s.File()], agent)
	}
	return names
}

// offeredTo goes by the agent's manifest where its request to its model cannot tell. No verdict rests on it.
func offeredTo(ctx context.Context, running *runner.Runner, agent manifest.Object) (names []string) {
	if agent.IsExposed() && running.Unheard[agent.GetName()] == "" {
		if offer, _ := running.Offer(ctx, unique.Text("mutants"), agent.GetName()); offer != nil && !offer.InStrings {
			for _, tool := range offer.Tools {
				names = append(names, tool.Name)
			}
			return names
		}
	}
	for _, server := range agent.Servers() {
		tools, _ := running.Definitions(ctx, server)
		for _, tool := range tools {
			names = append(names, tool.Name)
		}
	}
	for _, peer := range agent.Peers() {
		if running.Objects.Find(cluster.Agent, peer).Exists() {
			names = append(names, format.DelegationPrefix+peer)
		}
	}
	return names
}

// catchers lists the cases that failed on what they saw. A turn that the suite could not play has seen nothing.
func catchers(r report.Run) (texts []string) {
	for _, text := range r.Catchers() {
		if f := specIn(r, text).Failure; f != nil && f.Cause != scenario.Unplayable {
			texts = append(texts, text)
		}
	}
	return texts
}

// whyRed gives the first line of a red run's cause.
func whyRed(r report.Run) string {
	cause := r.Problem
	for _, spec := range r.Specs {
		if spec.Verdict.Red() && spec.Failure != nil {
			cause = strings.TrimPrefix(spec.Failure.Cause+": "+spec.Failure.Observed, ": ")
			break
		}
	}
	line, _, _ := strings.Cut(cmp.Or(cause, "no case ran"), "\n")
	return line
}
