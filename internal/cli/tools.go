package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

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
			fmt.Println(strings.Join(folders, ":"))
			return nil
		},
	}
}
