package main

import (
	"context"
	"flag"
	"os"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
)

func standIn(ctx context.Context, args []string) error {
	var gateway types.NamespacedName
	err := parse(args, func(flags *flag.FlagSet) {
		flags.StringVar(&gateway.Name, "gateway", "kaos-gateway", "")
		flags.StringVar(&gateway.Namespace, "gateway-namespace", "kaos-system", "")
	})
	if err != nil {
		return err
	}
	client, err := (&target.Access{}).Connect()
	if err != nil {
		return err
	}
	client.Config.Timeout = 0 // it would cut watches short
	return sandbox.RunStandIn(ctx, client.Config, gateway, os.Stdout)
}
