package campaign

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// WatchScenarios keeps the request's scenarios deployed, and runs each again when it or its manifests are saved.
func (l Lab) WatchScenarios(ctx context.Context, r run.Request) (err error) {
	options := *r.Specs.Scenarios
	input, err := session.Check(l.Settings)
	studio := scenario.NewStudio(input, options, l.Out)
	_, loadErr := options.Load(studio.Session)
	if _, _, findErr := format.Find(options.Paths); errors.Join(err, findErr) != nil || r.Select.Only != nil || r.Select.Shard != "" {
		return run.BadInput(errors.Join(err, loadErr, errors.New("--watch needs scenarios, and takes no --failed and no --shard")))
	}
	defer func() { err = errors.Join(err, studio.Close(ctx)) }()
	if err := studio.Open(ctx); err != nil {
		return err
	}
	r.Target = &studio.Info
	played, now := map[string]string{}, map[string]string{}
	return l.whenSaved(ctx, func() (watched []string, state string) {
		files, _, _ := format.Find(options.Paths) // the run says what is wrong
		watched, now = slices.Clone(options.Paths), map[string]string{}
		for _, file := range files {
			s, _ := format.Load(file)
			watched, now[file] = append(watched, s.Read...), digestOfSources(s.Read)
		}
		return watched, fmt.Sprint(now)
	}, func() (report.Run, error) {
		o := options
		o.Paths, o.Standing, o.Refused = nil, map[string]string{}, map[string]failure.Failure{}
		for _, file := range slices.Sorted(maps.Keys(now)) {
			if now[file] != played[file] {
				o.Paths = append(o.Paths, file)
			}
		}
		if played = now; o.Paths == nil { // one was deleted
			return report.Run{}, nil
		}
		r.Specs.Scenarios = &o
		if _, err := run.List(r); err != nil {
			return report.Run{}, err
		}
		scenarios, err := o.Load(studio.Session)
		for _, s := range scenarios {
			l.deploy(ctx, studio, s, &o)
		}
		if err != nil {
			return report.Run{}, err
		}
		return l.Do(ctx, r, l.Out)
	})
}

func (l Lab) deploy(ctx context.Context, studio *scenario.Studio, s *format.Scenario, o *scenario.Options) {
	studio.Spec.Notes = nil
	cast, changed, err := studio.Deploy(ctx, s)
	if err != nil {
		o.Refused[s.File()] = failure.FromError(err)
		return
	} else if o.Standing[s.File()] = cast.Namespace.Name; changed != nil {
		l.printf("%s\n", strings.Join(append(studio.Spec.Notes, fmt.Sprintf("Deployed for %s: %s", s.Name, strings.Join(changed, ", "))), "\n"))
	}
}

// digestOfSources leaves out what a run or a program writes beside them.
func digestOfSources(paths []string) string {
	sum := sha256.New()
	for _, path := range paths {
		files, _ := manifest.FilesUnder(path)
		for _, file := range files {
			if file == filepath.Clean(path) || manifest.IsSource(file) {
				content, _ := textfile.Read(file, textfile.MaxBytes)
				fmt.Fprintf(sum, "%q %q", file, content)
			}
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}
