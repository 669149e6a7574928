package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

func toolsCommand() *cobra.Command {
	return &cobra.Command{
		Use: "tools NAME...", Short: "Install pinned tools, and print their folders as a PATH", Long: "Installs any of: " + strings.Join(tools.Names(), ", "),
		ValidArgs: tools.Names(), Args: cobra.MatchAll(cobra.MinimumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, names []string) error {
			_, _ = readSettings(cmd) // only the cache matters here
			cache, err := tools.Open(os.Stderr)
			if err != nil {
				return run.BadInput(err)
			}
			var folders []string
			for _, name := range names {
				prefix, err := cache.Install(cmd.Context(), name)
				if err != nil {
					return err
				}
				folders = append(folders, prefix.BinDir())
			}
			stdout.Println(strings.Join(folders, ":"))
			return nil
		},
	}
}

func cacheCommand() *cobra.Command {
	var dryRun bool
	prune := &cobra.Command{
		Use: "prune", Short: "Remove what no current pin uses, such as edited runtimes and earlier releases", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, _ = readSettings(cmd) // only the cache matters here
			cache, err := tools.Open(os.Stderr)
			if err != nil {
				return run.BadInput(err)
			}
			names, err := cache.Prune(cmd.Context(), dryRun)
			verb := "removed"
			if dryRun {
				verb = "would remove"
			}
			for _, name := range names {
				stdout.Println(verb, cache.Path(name))
			}
			if names == nil && err == nil {
				stdout.Println("Nothing is unused.")
			}
			return err
		},
	}
	prune.Flags().BoolVar(&dryRun, "dry-run", false, "only list it")
	cmd := &cobra.Command{Use: "cache", Short: "Look after the tool cache", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		return run.BadInput(errors.New("cache needs a command: prune"))
	}}
	cmd.AddCommand(prune)
	return cmd
}
