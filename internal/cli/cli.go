// Package cli is the kaos-acceptance command. Each file is one command: flags in, exit status out.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/launch"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// A Base is where relative paths start.
type Base bool

// The bases.
const (
	FromWorkingFolder Base = false
	FromCheckout      Base = true
)

// errRed ends a command with status 1, when its output has said why.
var errRed = errors.New("red")

// An inputError ends a command with status 2.
type inputError struct{ error }

func badInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

// Main runs the command line, with the specs that the program has registered, and exits.
func Main(base Base) {
	launch.PlayRole(runSuite)
	folder, _ := os.Getwd()
	if base == FromCheckout {
		folder = checkout.Root()
	}
	_ = os.Setenv("E2E_WORKDIR", cmp.Or(os.Getenv("E2E_WORKDIR"), folder))

	args := os.Args[1:]
	if len(args) == 0 && base == FromCheckout {
		args = []string{"?"}
	} else if len(args) == 0 || strings.HasPrefix(args[0], "-") && !slices.Contains([]string{"-h", "--help", "--version"}, args[0]) {
		args = append([]string{"run"}, args...)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := execute(ctx, args)
	stop()
	os.Exit(status)
}

func execute(ctx context.Context, args []string) (status int) {
	understood := false
	root := &cobra.Command{
		Use: "kaos-acceptance", Version: version(), SilenceUsage: true, SilenceErrors: true,
		Long: "Tests whether KAOS works, on a cluster or on a built-in sandbox. With no command, it runs the specs.\n" +
			"Exit status 0 is green, 1 red, and 2 bad input or usage. A flag wins over its variable.",
		PersistentPreRun: func(cmd *cobra.Command, _ []string) {
			understood = true
			exportSettings(cmd)
		},
	}
	root.SetVersionTemplate("{{.Version}}\n")
	for _, setting := range settings.All {
		usage := fmt.Sprintf("%s [$%s]", setting.Help, setting.Variable)
		if setting.Value == "" {
			root.PersistentFlags().Bool(setting.Flag(), false, usage)
		} else {
			root.PersistentFlags().Var(&word{kind: setting.Value}, setting.Flag(), usage)
		}
	}
	root.AddCommand(
		runCommand(), listCommand(), sandboxCommand(), sweepCommand(), defectsCommand(), compareCommand(), mergeCommand(),
		testCommand(), validateCommand(), initCommand(), recordCommand(), schemaCommand(),
		releasesCommand(), bisectCommand(), upgradeCommand(),
		coverageCommand(), mutantsCommand(), toolsCommand(), versionCommand(), standInCommand(),
	)
	root.SetArgs(args)

	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errRed):
	case !understood:
		fmt.Fprintf(os.Stderr, "kaos-acceptance: %s\nTry kaos-acceptance --help\n", strings.TrimSpace(redact.Text(err.Error())))
	default:
		fmt.Fprintln(os.Stderr, "kaos-acceptance:", redact.Text(err.Error()))
	}
	if !understood || errors.As(err, &inputError{}) {
		return 2
	}
	return 1
}

// A word is a flag's text, with a name for it in the help.
type word struct{ kind, value string }

func (w *word) Type() string   { return w.kind }
func (w *word) String() string { return w.value }

func (w *word) Set(value string) error {
	w.value = value
	return nil
}

// exportSettings turns flags into variables, which every process of a run inherits.
func exportSettings(cmd *cobra.Command) {
	for _, setting := range settings.All {
		if flag := cmd.Root().PersistentFlags().Lookup(setting.Flag()); flag.Changed {
			_ = os.Setenv(setting.Variable, flag.Value.String())
		}
	}
}

// loadSettings is for a command that runs no specs itself.
func loadSettings() (settings.Settings, error) {
	s, err := settings.Load()
	timeouts.Set(!s.Cluster, s.TimeoutScale)
	return s, badInput(err)
}
