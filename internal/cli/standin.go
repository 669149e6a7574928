package cli

import (
	"os"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

func standInCommand() *cobra.Command {
	var gateway types.NamespacedName
	cmd := &cobra.Command{
		Use: "stand-in", Short: "Run the stand-in operator on the cluster in KUBECONFIG", Args: cobra.NoArgs, Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, _ := readSettings(cmd) // only the context matters here
			client, err := (&target.Access{Context: s.Context}).Connect(timeouts.OnCluster(1))
			if err != nil {
				return err
			}
			client.Config.Timeout = 0 // it would cut watches short
			return sandbox.RunStandIn(cmd.Context(), client.Config, gateway, os.Stdout)
		},
	}
	cmd.Flags().StringVar(&gateway.Name, "gateway", "kaos-gateway", "the Gateway that routes attach to")
	cmd.Flags().StringVar(&gateway.Namespace, "gateway-namespace", "kaos-system", "its namespace")
	return cmd
}
