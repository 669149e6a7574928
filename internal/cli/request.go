package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// uses says what a command does beyond choosing specs by Ginkgo's flags.
type uses struct {
	// narrowing gives it --failed and --shard.
	narrowing bool
	// reports makes its bad input replace the last run's reports by red ones.
	reports bool
}

// withRequest gives a command Ginkgo's flags beside its own, and its action the request that they make.
func withRequest(cmd *cobra.Command, u uses, action func(*cobra.Command, run.Request, []string) error) *cobra.Command {
	var r run.Request
	var failed bool
	if u.narrowing {
		cmd.Flags().BoolVar(&failed, "failed", false, "only the specs that were red in the last run")
		cmd.Flags().StringVar(&r.Select.Shard, "shard", "", "only part `i/n` of the specs, split by their recorded durations")
	}
	filters := addGinkgoFlags(cmd.Flags(), &r.Ginkgo)
	if u.reports {
		refusing(cmd)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		r.Select.Selection = selection.Filters(*filters).Selection
		if r.Settings, err = readSettings(cmd); err != nil {
			_, more := session.Check(r.Settings) // so that one try names every problem
			err = errors.Join(err, more)
		} else if failed {
			r.Select.Only, err = lastRed(r.Settings.Artifacts)
		}
		if err == nil {
			err = action(cmd, r, args)
		}
		if u.reports {
			return refuse(cmd, err)
		}
		return err
	}
	return cmd
}

func lastRed(artifacts string) ([]string, error) {
	last, err := report.Read(filepath.Join(artifacts, "run.json"))
	if err == nil && last.Red() == nil {
		err = errors.New("the last run has no red spec, so there is nothing to repeat")
	}
	if err != nil {
		return nil, run.BadInput(fmt.Errorf("--failed: %w", err))
	}
	return last.Red(), nil
}

// refuse leaves red reports after bad input. Not with --failed, whose input those are.
func refuse(cmd *cobra.Command, err error) error {
	if failed, _ := cmd.Flags().GetBool("failed"); run.IsBadInput(err) && !failed {
		s, _ := readSettings(cmd) // the folder is set all the same
		run.Refuse(s.Artifacts, err)
	}
	return err
}

// refusing makes a command refuse a bad flag or argument too.
func refusing(cmd *cobra.Command) {
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// Those after the bad one may still say where the reports are.
		wanted := pflag.NewFlagSet("", pflag.ContinueOnError)
		wanted.ParseErrorsAllowlist.UnknownFlags, wanted.Usage = true, func() {}
		for _, name := range []string{"artifacts", "failed"} {
			if flag := cmd.Flags().Lookup(name); flag != nil {
				wanted.AddFlag(flag)
			}
		}
		_ = wanted.Parse(withTwoDashes(cmd.Root(), os.Args[1:]))
		return refuse(cmd, inPlainWords(cmd, err))
	})
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error { return refuse(cmd, check(cmd, args)) }
	}
}

func inPlainWords(_ *cobra.Command, err error) error {
	if unknown, is := errors.AsType[*pflag.NotExistError](err); is {
		err = fmt.Errorf("--%s is no flag", unknown.GetSpecifiedName())
	} else if bare, is := errors.AsType[*pflag.ValueRequiredError](err); is {
		err = fmt.Errorf("--%s needs a value", bare.GetSpecifiedName())
	} else if bad, is := errors.AsType[*pflag.InvalidValueError](err); is {
		err = fmt.Errorf("--%s cannot be %q", bad.GetFlag().Name, bad.GetValue())
	}
	return run.BadInput(err)
}

func noArguments(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return run.BadInput(fmt.Errorf("%q is no flag; a command comes first, and --focus chooses specs by their text", args[0]))
	}
	return nil
}
