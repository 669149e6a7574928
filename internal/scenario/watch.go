package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/watch"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/sources"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// A watcher keeps scenarios deployed, and knows which of their files have passed as they now are.
type watcher struct {
	options Options
	request run.Request
	keeper  *Keeper
	runner  watch.Runner
	out     io.Writer
	// saved has the digest of each scenario file's sources as they are now, and passed as they were at its last run, if that was green.
	saved, passed map[string]string
	// stamps are those of all the scenarios' files, and unfollowed says why some are missing.
	stamps     sources.Stamps
	unfollowed error
	outputs    sources.Outputs
	// beforeRun are the stamps with which the last run began, until the next look.
	beforeRun sources.Stamps
}

// Watch runs the scenarios, and each again when it, its manifests or its mapped commands' sources are saved.
func (o Options) Watch(ctx context.Context, r run.Request, out io.Writer) (err error) {
	input, inputErr := session.Check(r.Settings)
	keeper := NewKeeper(input, o, out)
	_, loadErr := o.Load(keeper.Session) // a mistake in a file can be mended under the watch
	_, _, findErr := format.Find(o.Paths)
	if inputErr != nil || findErr != nil || r.Select.Only != nil || r.Select.Shard != "" {
		return run.BadInput(errors.Join(inputErr, loadErr, errors.New("--watch needs scenarios, and takes no --failed and no --shard")))
	}
	defer func() { err = errors.Join(err, keeper.Close(ctx)) }()
	if err := keeper.Open(ctx); err != nil {
		return err
	}
	r.Target = &keeper.Info
	w := &watcher{options: o, request: r, keeper: keeper, out: out, passed: map[string]string{}, outputs: sources.Outputs{}}
	return watch.Loop{
		Look:      w.look,
		Do:        func() (report.Run, error) { return w.runPending(ctx) },
		Artifacts: r.Settings.Artifacts,
		Out:       out,
	}.Run(ctx)
}

func (w *watcher) look() (paths []string, state string) {
	files, _, findErr := format.Find(w.options.Paths) // the run says what is wrong
	paths = slices.Clone(w.options.Paths)
	found := map[string]sources.Files{}
	w.stamps, w.unfollowed = sources.Stamps{}, nil
	for _, file := range files {
		s, _ := format.Load(file)
		its, err := sources.Of(s, w.request.Settings.ImageMap)
		found[file] = its
		w.unfollowed = errors.Join(w.unfollowed, err)
		maps.Copy(w.stamps, its.Written)
		maps.Copy(w.stamps, its.Code)
		paths = append(paths, its.Paths()...)
	}
	if w.beforeRun != nil {
		for _, file := range w.outputs.Note(w.beforeRun, w.stamps) {
			fmt.Fprintf(w.out, "%s changes with every run, so it starts no other\n", file)
		}
		w.beforeRun = nil
	}
	w.saved = map[string]string{}
	for file, its := range found {
		w.outputs.RemoveFrom(its)
		w.keeper.code[file] = its.Code.Digest()
		w.saved[file] = its.Written.Digest() + its.Code.Digest()
	}
	slices.Sort(paths)
	return slices.Compact(paths), fmt.Sprint(w.saved, findErr)
}

// runPending runs each file that has not passed as it now is. So a green run speaks for all the files.
func (w *watcher) runPending(ctx context.Context) (report.Run, error) {
	w.beforeRun = w.stamps
	o, r := w.options, w.request
	r.Source = o
	listing, err := run.List(r)
	if err := errors.Join(err, w.unfollowed); err != nil {
		return report.Run{}, err
	}
	scenarios, err := o.Load(w.keeper.Session)
	if err != nil {
		return report.Run{}, err
	}
	scenarios = w.pending(scenarios, listing.Chosen())
	o.Paths, o.Standing, o.Refused = nil, map[string]string{}, map[string]failure.Failure{}
	for _, s := range scenarios {
		delete(w.passed, s.File())
		o.Paths = append(o.Paths, s.File())
		namespace, err := w.deploy(ctx, s)
		o.Standing[s.File()] = namespace
		if err != nil {
			o.Refused[s.File()] = failure.FromError(err)
		}
	}
	r.Source = o
	record, err := w.runner.Do(ctx, r, w.out)
	for _, s := range scenarios {
		if err == nil && hasPassed(record, s.Name) {
			w.passed[s.File()] = w.saved[s.File()]
		}
	}
	return record, err
}

// pending picks among the scenarios that have a chosen case. With none left, as when a red file was deleted, all run for a new verdict.
func (w *watcher) pending(scenarios []*format.Scenario, specs []selection.Spec) []*format.Scenario {
	groups := map[string]bool{}
	for _, spec := range specs {
		groups[spec.Container] = true
	}
	var chosen, pending []*format.Scenario
	for _, s := range scenarios {
		if !groups[s.Name] {
			continue
		}
		chosen = append(chosen, s)
		if digest, has := w.passed[s.File()]; !has || digest != w.saved[s.File()] {
			pending = append(pending, s)
		}
	}
	if pending == nil {
		return chosen
	}
	return pending
}

// hasPassed is true if a run is green, or would be with that scenario alone.
func hasPassed(record report.Run, name string) bool {
	alone := record
	alone.Specs = slices.DeleteFunc(slices.Clone(record.Specs), func(spec report.Spec) bool { return spec.Group != name })
	return record.Green() || alone.Green()
}

// deploy also gives the namespace of pods that did not come up, for the evidence.
func (w *watcher) deploy(ctx context.Context, s *format.Scenario) (namespace string, err error) {
	w.keeper.Spec.Notes = nil
	deployed, changed, err := w.keeper.Deploy(ctx, s)
	if deployed == nil {
		return "", err
	}
	if err == nil && changed != nil {
		for _, note := range slices.Compact(slices.Sorted(slices.Values(w.keeper.Spec.Notes))) { // deploying anew repeats them
			fmt.Fprintln(w.out, note)
		}
		fmt.Fprintf(w.out, "Deployed for %s: %s\n", s.Name, strings.Join(changed, ", "))
	}
	return deployed.Namespace.Name, err
}
