package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A commandLine is what a command that takes Ginkgo's flags was given, other than its own flags.
type commandLine struct {
	ginkgo, rest []string
	suite        types.SuiteConfig
	reporter     types.ReporterConfig
	cli          types.CLIConfig
	// out, if set, takes the run's output in place of standard output.
	out *os.File
}

// withGinkgoFlags makes a command take Ginkgo's flags beside its own. The error is that of a flag, and the good ones are still set.
func withGinkgoFlags(cmd *cobra.Command, run func(cmd *cobra.Command, line *commandLine, err error) error) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.Long += "\nIt takes Ginkgo's flags too, such as --label-filter=mcp, --focus=delegation, --skip, --procs=1, --fail-fast and -v."
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.InheritedFlags() // merges them into Flags
		line, err := split(cmd.Flags(), args)
		if help, _ := cmd.Flags().GetBool("help"); help {
			return cmd.Help()
		}
		exportSettings(cmd)
		return run(cmd, line, err)
	}
	return cmd
}

func split(own *pflag.FlagSet, args []string) (line *commandLine, problems error) {
	line = &commandLine{suite: types.NewDefaultSuiteConfig(), reporter: types.NewDefaultReporterConfig(), cli: types.NewDefaultCLIConfig()}
	var build types.GoFlagsConfig
	ginkgo, err := types.BuildRunCommandFlagSet(&line.suite, &line.reporter, &line.cli, &build)
	if err != nil {
		return line, err
	}
	for i := 0; i < len(args); i++ {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if name == "h" {
			name = "help"
		}
		mine, theirs := own.Lookup(name), ginkgo.Lookup(name)
		switch {
		case !strings.HasPrefix(args[i], "-"):
			line.rest = append(line.rest, args[i])
			continue
		case mine == nil && theirs == nil:
			problems = errors.Join(problems, fmt.Errorf("--%s is no flag; try --help", name))
			continue
		case hasValue:
		case mine != nil && mine.NoOptDefVal != "" || mine == nil && isSwitch(theirs):
			value = "true"
		case i+1 == len(args):
			return line, errors.Join(problems, fmt.Errorf("--%s needs a value", name))
		default:
			i++
			value = args[i]
		}
		if mine != nil {
			err = own.Set(name, value)
		} else if err = theirs.Value.Set(value); err == nil {
			line.ginkgo = append(line.ginkgo, "--"+name+"="+value)
		} else {
			err = fmt.Errorf("--%s cannot be %q", name, value)
		}
		problems = errors.Join(problems, err)
	}
	if build != (types.GoFlagsConfig{}) && build != types.NewDefaultGoFlagsConfig() {
		problems = errors.Join(problems, errors.New("the specs are compiled already, so Go's flags such as --race and --cover have no effect; use go tool ginkgo in a checkout"))
	}
	return line, problems
}

func isSwitch(f *flag.Flag) bool {
	_, is := f.Value.(interface{ IsBoolFlag() bool })
	return is
}

// wantsGinkgosOutput is true where a flag is about what Ginkgo prints.
func (l *commandLine) wantsGinkgosOutput() bool {
	r := l.reporter
	return r.Verbose || r.VeryVerbose || r.Succinct || r.FullTrace || r.ShowNodeEvents || r.GithubOutput || r.FdOutput ||
		l.suite.PollProgressAfter > 0 || l.suite.SleepOnFailure > 0 || l.suite.DryRun
}

func (l *commandLine) noArguments() error {
	if len(l.rest) > 0 {
		return fmt.Errorf("%q is no flag; a command comes first, and --focus chooses specs by their text", l.rest[0])
	}
	return nil
}
