package cli

import (
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/manifests"
)

func roleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "role", Short: "Print the ServiceAccount, Role and RoleBinding that a run in one namespace needs", Args: cobra.NoArgs,
		Example: "  kaos-acceptance role | kubectl -n NAMESPACE apply -f -",
		Run:     func(cmd *cobra.Command, _ []string) { cmd.Print(string(manifests.MustRead("rbac/role.yaml"))) },
	}
}
