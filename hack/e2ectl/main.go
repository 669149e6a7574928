// Command e2ectl does the jobs around the suite.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
)

const usage = `Usage: e2ectl COMMAND [flags]

  sandbox up [--no-operator]   start a sandbox that stays up, and write .sandbox/env
  sandbox down                 stop it
  sweep [--dry-run]            remove what finished runs left on a cluster
  defects [--defect NAMES] [--label FILTER] [--focus REGEXP] [--list]
                               inject defects, and show which specs catch them
  compare OLD.json NEW.json    show what changed between two runs; fails on a regression
  tools NAME...                install pinned tools, and print their folders as a PATH
  stand-in                     run the stand-in operator on the cluster in KUBECONFIG
`

var errUsage = errors.New("usage")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := dispatch(ctx, os.Args[1:])
	stop()
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Print(usage)
	case errors.Is(err, errUsage):
		fmt.Fprint(os.Stderr, usage)
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "e2ectl:", redact.Text(err.Error()))
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	command, found := map[string]func(context.Context, []string) error{
		"sandbox": sandboxCommand, "sweep": sweep, "defects": defects, "compare": compare, "tools": installTools, "stand-in": standIn,
	}[args[0]]
	switch {
	case found:
		return command(ctx, args[1:])
	case args[0] == "help", args[0] == "-h", args[0] == "--help":
		return flag.ErrHelp
	}
	return errUsage
}

// parse reads a command's flags, and allows nothing after them.
func parse(args []string, define func(*flag.FlagSet)) error {
	flags := flag.NewFlagSet("e2ectl", flag.ContinueOnError)
	flags.Usage = func() {}
	define(flags)
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return err
	} else if err != nil || flags.NArg() > 0 {
		return errUsage
	}
	return nil
}
