package measure

import (
	"context"
	"errors"
	"os"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/python"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

// Harmless makes improvements, and changes that keep behaviour. It is red if a spec of the contract turns red for one.
func (l Lab) Harmless(ctx context.Context, d Draws) error {
	dir, err := l.claim("harmless", ".json")
	if err != nil {
		return err
	}
	seed := d.SeedOrNew()
	contract, err := run.List(l.on(Sandbox{}, report.Selection{}))
	if err := errors.Join(err, l.Settings.NeedOwnSandbox(), d.Check(), os.RemoveAll(dir+".json")); err != nil {
		return run.BadInput(err)
	}
	box, err := l.Start(ctx, l.Settings, nil)
	if err != nil {
		return err
	}
	defer box.Stop()
	bench := l.bench(box, dir)
	changes, err := python.DrawHarmless(ctx, box.Source(), seed, d.Count, l.Out)
	if err := errors.Join(err, bench.Detach()); err != nil {
		return err
	}
	l.printf("Seed %d; running %d specs with %d harmless changes at once\n", seed, len(contract.Chosen()), len(changes))
	if err := bench.Blame(ctx, changes, contract.Texts()); err != nil {
		return err
	}
	red := map[string]bool{}
	for i, change := range changes {
		changes[i].Edits, changes[i].Red = nil, append([]string{}, change.Red...)
		for _, spec := range change.Red {
			red[spec] = true
			l.printf("RED for %s:%d (%s): %s\n", change.File, change.Line.Line, change.Change, spec)
		}
	}
	l.printf("%d harmless changes turned %d specs red, with seed %d. Results: %s.json\n", len(changes), len(red), seed, dir)
	if err := textfile.WriteJSON(dir+".json", map[string]any{"seed": seed, "changes": changes}); err != nil || len(red) == 0 {
		return err
	}
	return run.ErrRed
}
