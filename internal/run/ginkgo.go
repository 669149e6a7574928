package run

import (
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/ginkgo/v2/types"
)

type ginkgoFlags struct {
	suite    types.SuiteConfig
	reporter types.ReporterConfig
	cli      types.CLIConfig
}

func parseGinkgoFlags(args []string) (ginkgoFlags, error) {
	f := ginkgoFlags{types.NewDefaultSuiteConfig(), types.NewDefaultReporterConfig(), types.NewDefaultCLIConfig()}
	build := types.NewDefaultGoFlagsConfig()
	set, err := types.BuildRunCommandFlagSet(&f.suite, &f.reporter, &f.cli, &build)
	if err == nil {
		_, err = set.Parse(args)
	}
	if build != types.NewDefaultGoFlagsConfig() {
		err = errors.New("the specs are compiled already, so Go's flags such as --race and --cover have no effect; use go tool ginkgo in a checkout")
	}
	return f, err
}

// vet finds what Ginkgo would exit on in each process.
func (f ginkgoFlags) vet(config types.SuiteConfig) error {
	_, _, problems := types.VetAndInitializeCLIAndGoConfig(f.cli, types.GoFlagsConfig{})
	none, _ := types.NewGinkgoFlagSet(nil, nil, nil)
	problems = append(problems, types.VetConfig(none, config, f.reporter)...)
	for i, problem := range problems {
		if typed, ok := errors.AsType[types.GinkgoError](problem); ok {
			problems[i] = errors.New(strings.TrimSpace(typed.Heading + " " + typed.Message))
		}
	}
	return errors.Join(problems...)
}

// processes gives the flags that choose how many there are, unless the user has. More than groups of specs would idle.
func (f ginkgoFlags) processes(groups int) []string {
	switch {
	case f.suite.DryRun:
		return []string{"-p=false", "--procs=1"}
	case f.cli.Procs == 0 && !f.cli.Parallel:
		return []string{fmt.Sprint("--procs=", min(DefaultProcesses, groups))}
	}
	return nil
}

// speaks is true where a flag is about what Ginkgo itself prints.
func (f ginkgoFlags) speaks() bool {
	r := f.reporter
	return r.Verbose || r.VeryVerbose || r.Succinct || r.FullTrace || r.ShowNodeEvents || r.GithubOutput || r.FdOutput ||
		f.suite.PollProgressAfter > 0 || f.suite.SleepOnFailure > 0 || f.suite.DryRun
}

// IsDry is true for a listing whose run would start no spec.
func (l Listing) IsDry() bool { return l.flags.suite.DryRun }
