package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/write"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

func chatCommand() *cobra.Command {
	options, chat, save := scenario.Options{Live: true, Repeat: 1, MinPass: 1, IgnoreLock: true}, scenario.Chat{Out: stdout.Writer}, ""
	cmd := &cobra.Command{
		Use: "chat FILE", Short: "Deploy a scenario with its real models, and talk to an agent", Args: cobra.ExactArgs(1),
		Long: "Each line from the terminal or from standard input is a turn. Ctrl-D ends the chat.",
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			ctx := cmd.Context()
			given, err := readSettings(cmd)
			input, inputErr := session.Check(given)
			options.Paths = paths
			keeper := scenario.NewKeeper(input, options, os.Stderr)
			scenarios, loadErr := options.Load(keeper.Session)
			switch err = errors.Join(err, inputErr, loadErr); {
			case err != nil:
			case len(scenarios) != 1:
				err = errors.New("chat takes one scenario file")
			case slices.ContainsFunc(scenarios[0].Cases, func(c format.Case) bool { return c.Name == save }):
				err = fmt.Errorf("--save: %s has a case named %q; choose another name", scenarios[0].File(), save)
			default:
				err = chat.Aim(scenarios[0])
			}
			if err == nil && save != "" {
				err = write.CanAdd(scenarios[0].File())
			}
			if err != nil {
				return run.BadInput(err)
			}
			defer func() { err = errors.Join(err, keeper.Close(ctx)) }()
			if err := keeper.Open(ctx); err != nil {
				return err
			}
			running, _, err := keeper.Deploy(ctx, scenarios[0])
			if err != nil {
				return err
			}
			for _, note := range keeper.Spec.Notes {
				if strings.HasPrefix(note, "WARNING") {
					fmt.Fprintln(os.Stderr, note)
				}
			}
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // or a reader that has gone would end the program before it saves
			chat.ReadLine = lineReader(ctx, "to "+chat.To+"> ")
			turns, err := keeper.Chat(ctx, running, chat)
			if save != "" && turns != nil {
				err = errors.Join(err, write.AddCase(scenarios[0].File(), format.Case{Name: save, Turns: turns}))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&chat.To, "to", "", "the `AGENT` (default that of the file's first chat)")
	cmd.Flags().StringVar(&chat.As, "as", "", "the user's `NAME`")
	cmd.Flags().StringVar(&save, "save", "", "add the conversation to the file, as a case with this `NAME`")
	addHostFlag(cmd, &options)
	return cmd
}

// lineReader reads standard input until the context ends. A terminal gets line editing and a history.
func lineReader(ctx context.Context, prompt string) func() (string, error) {
	stdin, piped := int(os.Stdin.Fd()), bufio.NewReader(os.Stdin)
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout}, prompt)
	return func() (string, error) {
		read := func() (string, error) { return piped.ReadString('\n') }
		if state, err := term.MakeRaw(stdin); err == nil {
			defer func() { _ = term.Restore(stdin, state) }()
			read = terminal.ReadLine
		}
		var line string
		done := make(chan error, 1)
		go func() {
			var err error
			line, err = read()
			done <- err
		}()
		select {
		case <-ctx.Done():
			return "", io.EOF
		case err := <-done:
			return strings.TrimRight(strings.TrimPrefix(line, "\ufeff"), "\r\n"), err
		}
	}
}
