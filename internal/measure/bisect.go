package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/releases"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
)

// Bisect finds the published runtime in which the request's specs began to fail, or to pass.
func (l Lab) Bisect(ctx context.Context, r run.Request, good, bad string) error {
	good, bad = strings.TrimPrefix(good, "v"), strings.TrimPrefix(bad, "v")
	if len(r.Select.Focus) == 0 || good == "" || bad == "" || good == bad {
		return run.BadInput(errors.New("bisect needs --focus, and two different releases in --good and --bad"))
	}
	if _, err := l.claim("bisect"); err != nil {
		return err
	}
	versions, err := l.publishedFor(ctx, r)
	if err != nil {
		return err
	}
	from, to := slices.Index(versions, good), slices.Index(versions, bad)
	if from < 0 || to < 0 {
		return run.BadInput(fmt.Errorf("--good and --bad must be published releases; they are %s", strings.Join(versions, ", ")))
	}
	between := slices.Clone(versions[min(from, to) : max(from, to)+1])
	if from > to {
		slices.Reverse(between)
	}
	edge, err := releases.Bisect(ctx, between, func(ctx context.Context, version string) (releases.Release, error) {
		l.printf("%-7s ", version)
		release, record, err := l.tryRelease(ctx, r, "bisect", version)
		if l.printf("%-12s %s\n", release.Outcome(), record.Counts()); release.Verdict == releases.Unusable {
			l.printf("%s\n", record.Problem)
		}
		return release, err
	})
	if errors.Is(err, releases.ErrWrongEnd) {
		return run.BadInput(err)
	} else if err != nil {
		return err
	}
	change := "fails"
	if from > to {
		change = "passes"
		slices.Reverse(edge)
	}
	if len(edge) > 2 {
		l.printf("The spec does not run on %s, so the change may lie there.\n", strings.Join(edge[1:len(edge)-1], ", "))
	}
	l.printf("The first release on which it %s is %s\n", change, edge[len(edge)-1])
	return nil
}
