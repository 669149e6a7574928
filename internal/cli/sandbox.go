package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/daemon"
)

func sandboxCommand() *cobra.Command {
	var noOperator bool
	cmd := &cobra.Command{Use: "sandbox", Short: "Start, stop or look at a sandbox that stays up", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return run.BadInput(errors.New("sandbox needs one of up, down and status"))
	}}
	add := func(use, short string, action func(*cobra.Command, []string) error) {
		cmd.AddCommand(&cobra.Command{Use: use, Short: short, Hidden: short == "", Args: cobra.NoArgs, RunE: action})
	}
	add("up", "Start it, and write .sandbox/env", withSettings(func(ctx context.Context, s settings.Settings) error { return daemon.Up(ctx, s, noOperator) }))
	add("serve", "", withSettings(func(ctx context.Context, s settings.Settings) error { return daemon.Serve(ctx, s, noOperator) }))
	add("down", "Stop it", func(cmd *cobra.Command, _ []string) error { return daemon.Down(cmd.Context()) })
	add("status", "Say whether it is up, and what it runs", func(*cobra.Command, []string) error { return daemon.Status() })
	cmd.PersistentFlags().BoolVar(&noOperator, "no-operator", false, "start it with no KAOS on it, to try an installation")
	return cmd
}
