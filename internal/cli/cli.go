// Package cli is the kaos-acceptance command. It turns flags into a request or a measurement, prints, and gives the exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	_ "golang.org/x/crypto/x509roots/fallback" // the suite's image has no file of public CAs

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/tempdir"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// Main runs the command line, with the specs that the program has registered, and exits.
func Main() {
	run.PlayRole()
	checkout.Ignore = true
	os.Exit(execute(run.UntilSignal(), withDefaultCommand(os.Args[1:])))
}

// withDefaultCommand puts "run" before arguments that name no command.
func withDefaultCommand(args []string) []string {
	if len(args) == 0 {
		return []string{"run"}
	}
	asksAboutUs := slices.Contains([]string{"-h", "--help", "--version"}, args[0])
	if strings.HasPrefix(args[0], "-") && !asksAboutUs {
		return append([]string{"run"}, args...)
	}
	return args
}

// rootCommand has a flag for each setting, and no commands yet.
func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: "kaos-acceptance", Version: version(), SilenceUsage: true, SilenceErrors: true,
		Long: "Tests whether KAOS works, on a cluster or on a built-in sandbox. With no command, it runs the specs.\n" +
			"Exit status 0 is green, 1 red, and 2 bad input or usage. A flag wins over its variable.",
	}
	root.SetOut(stdout.Writer)
	root.SetFlagErrorFunc(inPlainWords)
	root.SetVersionTemplate("{{.Version}}\n")
	for _, setting := range settings.All {
		usage := fmt.Sprintf("%s [$%s]", setting.Help, setting.Variable)
		if setting.Value == "" {
			root.PersistentFlags().Bool(setting.Flag(), false, usage)
		} else {
			root.PersistentFlags().Var(&word{kind: setting.Value}, setting.Flag(), usage)
		}
	}
	return root
}

func execute(ctx context.Context, args []string) (status int) {
	root := rootCommand()
	understood := false
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	root.AddCommand(
		runCommand(), listCommand(), sandboxCommand(), sweepCommand(), roleCommand(), defectsCommand(), compareCommand(), mergeCommand(),
		testCommand(), validateCommand(), initCommand(), recordCommand(), chatCommand(), schemaCommand(),
		releasesCommand(), bisectCommand(), upgradeCommand(),
		coverageCommand(), mutantsCommand(), toolsCommand(), cacheCommand(), jobCommand(), inJobCommand(), annotateCommand(), versionCommand(), standInCommand(),
	)
	root.SetArgs(withTwoDashes(root, args))

	cmd, err := root.ExecuteContextC(ctx)
	if lost := stdout.Lost(); lost != nil {
		fmt.Fprintln(os.Stderr, "kaos-acceptance:", lost)
		if err == nil {
			return 1
		}
	}
	switch {
	case err == nil:
		return 0
	case errors.Is(err, run.ErrRed):
	case !understood:
		fmt.Fprintf(os.Stderr, "kaos-acceptance: %s\nTry %s --help\n", strings.TrimSpace(redact.Text(err.Error())), cmd.CommandPath())
	default:
		fmt.Fprintln(os.Stderr, "kaos-acceptance:", redact.Text(err.Error()))
		if shortage := tempdir.Shortage(); shortage != "" && !run.IsBadInput(err) {
			fmt.Fprintln(os.Stderr, shortage)
		}
	}
	if !understood || run.IsBadInput(err) {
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

// readSettings reads each setting from its flag, or else from its variable. With an error, the good ones are still set.
func readSettings(cmd *cobra.Command) (settings.Settings, error) {
	s, err := settings.From(func(variable string) string {
		name := settings.Setting{Variable: variable}.Flag()
		if flag := cmd.Root().PersistentFlags().Lookup(name); flag.Changed {
			return flag.Value.String()
		}
		return os.Getenv(variable)
	})
	tools.Folder = s.Cache
	return s, run.BadInput(err)
}

// withSettings makes a command's action of a function that needs good settings.
func withSettings(action func(context.Context, settings.Settings) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		s, err := readSettings(cmd)
		if err != nil {
			return err
		}
		return action(cmd.Context(), s)
	}
}
