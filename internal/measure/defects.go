package measure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
)

// A defect touches only its own run, so several share the sandbox.
const defectsAtOnce = 4

// ChooseDefects takes names that commas separate. With none, it gives all.
func ChooseDefects(names string) (chosen []sandbox.Defect, err error) {
	for name := range strings.FieldsSeq(strings.ReplaceAll(names, ",", " ")) {
		defect, err := sandbox.FindDefect(name)
		if err != nil {
			return nil, err
		} else if !slices.ContainsFunc(chosen, func(other sandbox.Defect) bool { return other.Name == name }) {
			chosen = append(chosen, defect)
		}
	}
	if chosen == nil {
		return sandbox.Defects(), nil
	}
	return chosen, nil
}

// Defects injects each defect that the settings name. It runs the chosen specs, or without a choice those about the defect.
func (l Lab) Defects(ctx context.Context, choice report.Selection) error {
	dir, err := l.claim("defects", ".json")
	if err != nil {
		return err
	}
	chosen, err := ChooseDefects(l.Settings.Defect)
	if err := errors.Join(err, os.RemoveAll(dir+".json")); err != nil {
		return run.BadInput(err)
	}
	var box Sandbox
	if !l.Settings.Cluster {
		if box, err = l.Start(ctx, l.Settings, nil); err != nil {
			return err
		}
		defer box.Stop()
	}
	about := func(defects ...sandbox.Defect) report.Selection {
		if choice.Labels != "" || choice.Focus != nil {
			return choice
		}
		own := report.Selection{Labels: selection.Contract}
		for _, defect := range defects {
			own.Focus = append(own.Focus, defect.About)
		}
		return own
	}
	control, err := l.do(ctx, filepath.Join(dir, "control"), l.injecting("").on(box, about(chosen...), fmt.Sprint("--procs=", min(len(chosen), defectsAtOnce))))
	if err != nil {
		return err
	} else if !control.Green() {
		return fmt.Errorf("the control is red, so a red run would prove nothing:\n%s", control.Console())
	}
	l.printf("%s\n%-28s green: %s\n", control.Components, "control", control.Counts())

	results := make([]report.Defect, len(chosen))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(defectsAtOnce)
	for i, defect := range chosen {
		group.Go(func() (err error) {
			results[i], err = l.inject(ctx, box, defect.Name, about(defect))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	missed := slices.DeleteFunc(slices.Clone(results), func(d report.Defect) bool { return d.Verdict == report.Caught })
	l.printf("%s\n%d of %d defects caught. Results: %s.json\n", matrix(results), len(results)-len(missed), len(results), dir)
	if err := textfile.WriteJSON(dir+".json", map[string]any{"defects": results}); err != nil || len(missed) == 0 {
		return err
	}
	return fmt.Errorf("%d not caught; each has a report in %s", len(missed), dir)
}

func (l Lab) injecting(defect string) Lab {
	l.Settings, _ = l.Settings.With(map[string]string{"E2E_DEFECT": defect}) // the others have been read before
	return l
}

// inject keeps a catch only if one of its specs fails again.
func (l Lab) inject(ctx context.Context, box Sandbox, name string, choice report.Selection) (report.Defect, error) {
	l = l.injecting(name)
	record, err := l.do(ctx, l.path("defects", name), l.on(box, choice, "--procs=1"))
	if err != nil || record.Defect == nil {
		return report.Defect{}, cmp.Or(err, fmt.Errorf("%s: %s", name, record.Problem))
	}
	fate := *record.Defect
	if fate.Verdict == report.Caught {
		again, err := l.do(ctx, l.path("defects", name, "again"), l.on(box, report.Selection{Only: fate.CaughtBy}, "--procs=1", "--fail-fast"))
		if err != nil {
			return fate, err
		} else if again.Catchers() == nil {
			fate.Verdict, fate.CaughtBy = report.Escaped, []string{}
		}
	}
	l.printf("%-28s %s: %s\n", name, fate.Verdict, strings.TrimSpace(record.Counts()+" "+record.Problem))
	return fate, nil
}
