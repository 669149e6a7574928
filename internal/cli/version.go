package cli

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
)

// released is set by the linker in a release archive.
var released string

func version() string {
	if build, known := debug.ReadBuildInfo(); released == "" && known {
		return strings.TrimPrefix(build.Main.Version, "v")
	}
	return released
}

func versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(*cobra.Command, []string) { stdout.Println(version()) }}
}
