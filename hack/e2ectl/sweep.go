package main

import (
	"context"
	"errors"
	"flag"
	"fmt"

	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
)

func sweep(ctx context.Context, args []string) error {
	var dryRun bool
	if err := parse(args, func(flags *flag.FlagSet) { flags.BoolVar(&dryRun, "dry-run", false, "") }); err != nil {
		return err
	}
	s, err := settings.Load()
	if err != nil {
		return err
	}
	access := target.Access{Context: s.Context}
	client, err := access.Connect()
	if err != nil {
		return err
	}
	fmt.Printf("Context %s at %s\n", access.Context, client.Config.Host)
	leftovers, err := client.Leftovers(ctx, s.Namespace)
	if err != nil {
		return fmt.Errorf("%w; check the context, or set E2E_NAMESPACE if this user may use only one namespace", err)
	}
	if len(leftovers) == 0 {
		fmt.Println("Nothing carries the suite's label.")
	}
	for _, leftover := range leftovers {
		switch {
		case leftover.InProgress:
			fmt.Printf("spared        %s (run %s is in progress, or was killed in the last two minutes)\n", leftover, leftover.Run)
		case dryRun:
			fmt.Printf("would remove  %s\n", leftover)
		default:
			if failure := client.Remove(ctx, leftover); failure != nil {
				err = errors.Join(err, failure)
			} else {
				fmt.Printf("removed       %s\n", leftover)
			}
		}
	}
	return err
}
