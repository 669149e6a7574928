package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
)

func sweepCommand() *cobra.Command {
	var dryRun, held bool
	cmd := &cobra.Command{
		Use: "sweep", Short: "Remove what finished runs left on a cluster", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := readSettings(cmd)
			if s.Given["E2E_TARGET"] == "" {
				s, err = s.With(map[string]string{"E2E_TARGET": "cluster"}) // the only kind that has leftovers
			}
			if err != nil {
				return run.BadInput(err)
			}
			return sweep(cmd.Context(), s, dryRun, held)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only list it")
	cmd.Flags().BoolVar(&held, "held", false, "also remove what upgrade before left running")
	return cmd
}

func sweep(ctx context.Context, s settings.Settings, dryRun, held bool) error {
	access := target.Access{Context: s.Context}
	client, err := access.Connect(s.Limits())
	if err != nil {
		return err
	}
	stdout.Printf("Context %s at %s\n", access.Context, client.Config.Host)
	leftovers, err := client.Leftovers(ctx, s.Namespace)
	if err != nil {
		return fmt.Errorf("%w; check the context, or give --namespace if this user may use only one namespace", err)
	}
	if len(leftovers) == 0 {
		stdout.Println("There is nothing to remove. Kubernetes may still be ending what a run has deleted.")
	}
	for _, leftover := range leftovers {
		switch {
		case leftover.Held && !held:
			stdout.Printf("spared        %s (it waits for upgrade after; --held removes it)\n", leftover)
		case leftover.InProgress && !leftover.Held:
			stdout.Printf("spared        %s (run %s is in progress, or was killed in the last two minutes)\n", leftover, leftover.Run)
		case dryRun:
			stdout.Printf("would remove  %s\n", leftover)
		default:
			if failure := client.Remove(ctx, leftover); failure != nil {
				err = errors.Join(err, failure)
			} else {
				stdout.Printf("removed       %s\n", leftover)
			}
		}
	}
	return err
}
