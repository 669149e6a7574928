package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/releases"
)

func bisectCommand() *cobra.Command {
	var good, bad string
	cmd := &cobra.Command{
		Use: "bisect --focus TEXT --good V --bad V", Short: "Find the release in which a spec began to fail, or to pass",
		Long: "Searches the published agent runtimes between two releases. A known failure counts as a failure.\nWith --good newer than --bad, it finds the release that fixed a fault.",
	}
	cmd.Flags().StringVar(&good, "good", "", "a `VERSION` on which the spec passes")
	cmd.Flags().StringVar(&bad, "bad", "", "a `VERSION` on which it fails")
	return withGinkgoFlags(cmd, func(cmd *cobra.Command, line *commandLine, err error) error {
		good, bad = strings.TrimPrefix(good, "v"), strings.TrimPrefix(bad, "v")
		if strings.Join(line.suite.FocusStrings, "") == "" || good == "" || bad == "" || good == bad {
			err = errors.Join(err, errors.New("bisect needs --focus, and two different releases in --good and --bad"))
		}
		p, err := openPublished(cmd.Context(), line, err)
		if err != nil {
			return err
		}
		return p.bisect(cmd.Context(), good, bad)
	})
}

func (p published) bisect(ctx context.Context, good, bad string) error {
	from, to := slices.Index(p.versions, good), slices.Index(p.versions, bad)
	if from < 0 || to < 0 {
		return badInput(fmt.Errorf("--good and --bad must be published releases; they are %s", strings.Join(p.versions, ", ")))
	}
	between := slices.Clone(p.versions[min(from, to) : max(from, to)+1])
	if from > to {
		slices.Reverse(between)
	}
	edge, err := releases.Bisect(ctx, between, func(ctx context.Context, version string) (releases.Release, error) {
		fmt.Printf("%-7s ", version)
		release, run, err := p.try(ctx, "bisect", version)
		if fmt.Printf("%-12s %s\n", release.Outcome(), run.Counts()); release.Verdict == releases.Unusable {
			fmt.Println(run.Problem)
		}
		return release, err
	})
	if errors.Is(err, releases.ErrWrongEnd) {
		return badInput(err)
	} else if err != nil {
		return err
	}
	change := "fails"
	if from > to {
		change = "passes"
		slices.Reverse(edge)
	}
	if len(edge) > 2 {
		fmt.Printf("The spec does not run on %s, so the change may lie there.\n", strings.Join(edge[1:len(edge)-1], ", "))
	}
	fmt.Printf("The first release on which it %s is %s\n", change, edge[len(edge)-1])
	return nil
}
