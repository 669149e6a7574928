package scenario

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/watch"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// A watcher keeps scenarios deployed, and knows which of their files have changed since they last ran.
type watcher struct {
	options Options
	request run.Request
	studio  *Studio
	out     io.Writer
	// saved has the digest of each scenario file's sources as they are now, and ran as they were at its last run.
	saved, ran map[string]string
}

// Watch runs the scenarios, and each again when it or its manifests are saved.
func (o Options) Watch(ctx context.Context, r run.Request, out io.Writer) (err error) {
	input, inputErr := session.Check(r.Settings)
	studio := NewStudio(input, o, out)
	_, loadErr := o.Load(studio.Session) // a mistake in a file can be mended under the watch
	_, _, findErr := format.Find(o.Paths)
	if inputErr != nil || findErr != nil || r.Select.Only != nil || r.Select.Shard != "" {
		return run.BadInput(errors.Join(inputErr, loadErr, errors.New("--watch needs scenarios, and takes no --failed and no --shard")))
	}
	defer func() { err = errors.Join(err, studio.Close(ctx)) }()
	if err := studio.Open(ctx); err != nil {
		return err
	}
	r.Target = &studio.Info
	w := &watcher{options: o, request: r, studio: studio, out: out}
	return watch.Loop{
		Look:      w.look,
		Do:        func() (report.Run, error) { return w.runChanged(ctx) },
		Artifacts: r.Settings.Artifacts,
		Out:       out,
	}.Run(ctx)
}

func (w *watcher) look() (paths []string, state string) {
	files, _, _ := format.Find(w.options.Paths) // the run says what is wrong
	paths = slices.Clone(w.options.Paths)
	w.saved = map[string]string{}
	for _, file := range files {
		s, _ := format.Load(file)
		paths = append(paths, s.Read...)
		w.saved[file] = digestOfSources(s.Read)
	}
	return paths, fmt.Sprint(w.saved)
}

func (w *watcher) runChanged(ctx context.Context) (report.Run, error) {
	o := w.options
	o.Paths = nil
	for _, file := range slices.Sorted(maps.Keys(w.saved)) {
		if w.saved[file] != w.ran[file] {
			o.Paths = append(o.Paths, file)
		}
	}
	w.ran = w.saved
	if o.Paths == nil { // one was deleted
		return report.Run{}, nil
	}
	r := w.request
	r.Source = o
	if _, err := run.List(r); err != nil {
		return report.Run{}, err
	}
	scenarios, err := o.Load(w.studio.Session)
	if err != nil {
		return report.Run{}, err
	}
	o.Standing, o.Refused = map[string]string{}, map[string]failure.Failure{}
	for _, s := range scenarios {
		if namespace, err := w.deploy(ctx, s); err != nil {
			o.Refused[s.File()] = failure.FromError(err)
		} else {
			o.Standing[s.File()] = namespace
		}
	}
	r.Source = o
	return run.Do(ctx, r, w.out)
}

func (w *watcher) deploy(ctx context.Context, s *format.Scenario) (namespace string, err error) {
	w.studio.Spec.Notes = nil
	cast, changed, err := w.studio.Deploy(ctx, s)
	if err != nil {
		return "", err
	}
	if changed != nil {
		for _, note := range w.studio.Spec.Notes {
			fmt.Fprintln(w.out, note)
		}
		fmt.Fprintf(w.out, "Deployed for %s: %s\n", s.Name, strings.Join(changed, ", "))
	}
	return cast.Namespace.Name, nil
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
