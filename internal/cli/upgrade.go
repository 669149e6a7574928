package cli

import (
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/upgrade"
)

func upgradeCommand() *cobra.Command {
	var u upgrade.Rehearsal
	cmd := &cobra.Command{
		Use: "upgrade --from V --to V [SCENARIO...]", Short: "Check that what runs on KAOS survives an upgrade", Args: cobra.ArbitraryArgs,
		Long: "Tries an upgrade on a sandbox, under steady traffic. On a cluster, run upgrade before, upgrade KAOS your own way, and run upgrade after.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			u.Scenarios, u.Command = paths, shell.Quote(os.Args[0])
			for _, word := range os.Args[1:] {
				u.Command += " " + shell.Quote(word)
			}
			return refuse(cmd, withSettings(func(ctx context.Context, s settings.Settings) error { return u.Run(ctx, s, stdout.Writer) })(cmd, nil))
		},
	}
	for name, side := range map[string]*upgrade.Side{"from": &u.From, "to": &u.To} {
		cmd.Flags().StringVar(&side.Runtime, name, "", "the agent runtime to go "+name+": a `VERSION`, or a folder")
		cmd.Flags().StringVar(&side.Chart, name+"-chart", "", "its `CHART` (default: --chart)")
		cmd.Flags().StringVar(&side.Operator, name+"-operator", "", "its operator's `SOURCE` (default: --operator)")
	}
	cmd.Flags().BoolVar(&u.Published, "published", false, "take each release's published chart and operator too")

	before := &cobra.Command{Use: "before --state FILE [SCENARIO...]", Short: "Deploy and check what is to survive an upgrade, and leave it running"}
	after, second := &cobra.Command{Use: "after --state FILE", Short: "Check it again, and remove it if all is well", Args: cobra.NoArgs}, &upgrade.Half{After: true}
	after.Flags().BoolVar(&second.SameVersion, "same-version", false, "accept that nothing was upgraded")
	first := &upgrade.Half{}
	before.Flags().StringSliceVar(&first.AllowHosts, "allow-host", nil, "let a scenario's pods reach this `HOST` or HOST:PORT")
	cmd.AddCommand(halfCommand(before, first), halfCommand(after, second))
	refusing(cmd)
	return cmd
}

func halfCommand(cmd *cobra.Command, half *upgrade.Half) *cobra.Command {
	state := cmd.Flags().String("state", "", "the `FILE` in which the first half tells the second what it left")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		half.Scenarios = paths
		if *state != "" {
			half.State, _ = filepath.Abs(*state) // reading it says what is wrong
		}
		command := append([]string{"upgrade", cmd.Name(), "--state", *state}, paths...)
		if half.SameVersion {
			command = append(command, "--same-version")
		}
		for _, host := range half.AllowHosts {
			command = append(command, "--allow-host="+host)
		}
		s, err := readSettings(cmd)
		if err == nil {
			_, err = do(cmd.Context(), run.Request{Settings: s, Source: *half, Command: command}, stdout.Writer)
		}
		return refuse(cmd, err)
	}
	return cmd
}
