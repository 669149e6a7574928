package python

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

//go:embed draw_harmless.py
var harmlessProgram string

// A Change keeps behaviour or improves it, so no spec of the contract should turn red for it.
type Change struct {
	Line
	Change string `json:"change"`
	Edits  []edit `json:"edits,omitempty"`
	// Red lists the specs that turned red for it all the same.
	Red []string `json:"red"`
}

// An edit replaces the bytes of a file from Start up to End.
type edit struct {
	File  string `json:"file"`
	Text  string `json:"text"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// DrawHarmless gives each improvement that fits the source, and then that many changes, the same for the same source and seed.
func DrawHarmless(ctx context.Context, source string, seed int64, count int, progress io.Writer) (drawn []Change, err error) {
	improvements, err := improvementsFor(source, progress)
	if err != nil {
		return nil, err
	}
	taken := []edit{}
	for _, change := range improvements {
		taken = append(taken, change.Edits...)
	}
	err = python(ctx, "python", progress, taken, &drawn, harmlessProgram, source, fmt.Sprint(seed), fmt.Sprint(count))
	return append(improvements, drawn...), err
}

// Blame runs the specs with all the changes at once. It then halves those, to find the ones that each red spec is red for.
func (b Bench) Blame(ctx context.Context, changes []Change, specs []string) error {
	red, err := b.redWith(ctx, changes, specs)
	if err != nil {
		return err
	}
	if anyway, err := b.redWith(ctx, nil, red); err != nil || anyway != nil {
		return cmp.Or(err, fmt.Errorf("these specs are red with no change, so their failure proves nothing: %q", anyway))
	}
	return b.narrow(ctx, changes, red)
}

// narrow takes the specs that were red for these changes.
func (b Bench) narrow(ctx context.Context, changes []Change, red []string) (err error) {
	for half := range slices.Chunk(changes, (len(changes)+1)/2) {
		if len(changes) == 1 || len(red) == 0 {
			break
		} else if still, err := b.redWith(ctx, half, red); err != nil {
			return err
		} else if err := b.narrow(ctx, half, still); err != nil {
			return err
		}
	}
	unexplained := slices.DeleteFunc(red, func(spec string) bool {
		return slices.ContainsFunc(changes, func(c Change) bool { return slices.Contains(c.Red, spec) })
	})
	// Such a spec is red for one change, for several together, or by chance.
	if unexplained, err = b.redWith(ctx, changes, unexplained); err != nil {
		return err
	}
	for i := range changes {
		changes[i].Red = append(changes[i].Red, unexplained...)
	}
	return nil
}

func (b Bench) redWith(ctx context.Context, changes []Change, specs []string) (red []string, err error) {
	if len(specs) == 0 {
		return nil, nil
	}
	byFile := map[string][]edit{}
	for _, change := range changes {
		for _, e := range change.Edits {
			byFile[e.File] = append(byFile[e.File], e)
		}
	}
	for file, edits := range byFile {
		original, err := os.ReadFile(filepath.Join(b.Source, file))
		if err != nil {
			return nil, err
		}
		defer b.write(file, original) //nolint:errcheck // the write below has tried the same
		text := slices.Clone(original)
		for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b edit) int { return cmp.Compare(b.Start, a.Start) }) {
			text = slices.Replace(text, e.Start, e.End, []byte(e.Text)...)
		}
		if err := b.write(file, text); err != nil {
			return nil, err
		}
	}
	run, err := b.run(ctx, specs, false)
	// A known failure that now passes has been mended, which is no harm.
	run.Specs = slices.DeleteFunc(run.Specs, func(spec report.Spec) bool { return spec.Outcome == report.Held })
	return run.Red(), err
}

// run refuses a run that ended before its specs did for no fault of theirs, as one that was killed.
func (b Bench) run(ctx context.Context, specs []string, untilRed bool) (report.Run, error) {
	run, err := b.Run(ctx, specs, untilRed)
	ended := run.Count(report.Passed, "") + run.Count(report.KnownFailure, "") + run.Count(report.Unsupported, "")
	if err == nil && ended < len(specs) && run.Count(report.Failed, "") == 0 && !startFailed(run) {
		err = fmt.Errorf("the specs could not run: %s", run.Problem)
	}
	return run, err
}
