package cli

import (
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
)

// filterFlags end up in a request's choice, and the others are passed on to Ginkgo.
var filterFlags = []string{"label-filter", "focus", "skip", "focus-file", "skip-file"}

// A passedOn is a flag that also notes how it was given.
type passedOn struct {
	pflag.Value
	name string
	into *[]string
}

func (p passedOn) Set(value string) error {
	*p.into = append(*p.into, "--"+p.name+"="+value)
	return p.Value.Set(value)
}

// addGinkgoFlags adds those whose names are free, and gives the configuration that the filters go into.
func addGinkgoFlags(flags *pflag.FlagSet, others *[]string) *types.SuiteConfig {
	suite, reporter, cli := types.NewDefaultSuiteConfig(), types.NewDefaultReporterConfig(), types.NewDefaultCLIConfig()
	suite.RandomSeed = 0                                                                      // the help would show this moment's
	all, _ := types.BuildRunCommandFlagSet(&suite, &reporter, &cli, new(types.GoFlagsConfig)) // Ginkgo's own table
	shown := slices.Concat(types.SuiteConfigFlags, types.ReporterConfigFlags, types.GinkgoCLIRunAndWatchFlags, types.GinkgoCLIRunFlags)
	for i, described := range slices.Concat(shown, types.GinkgoCLISharedFlags, types.GoBuildFlags, types.GoRunFlags) {
		for _, name := range []string{described.Name, described.DeprecatedName} {
			taken := slices.ContainsFunc(settings.All, func(s settings.Setting) bool { return s.Flag() == name })
			if name == "" || taken || flags.Lookup(name) != nil {
				continue
			}
			flag := pflag.PFlagFromGoFlag(all.Lookup(name))
			flag.Usage, _, _ = strings.Cut("Ginkgo: "+described.Usage, ". ")
			if flag.Hidden = i >= len(shown) || name != described.Name; !slices.Contains(filterFlags, described.Name) {
				flag.Value = passedOn{flag.Value, name, others}
			}
			flags.AddFlag(flag)
		}
	}
	return &suite
}

// withTwoDashes accepts -focus for --focus, as Ginkgo does.
func withTwoDashes(root *cobra.Command, args []string) []string {
	args = slices.Clone(args)
	cmd, _, _ := root.Find([]string{"run"})
	if found, _, err := root.Find(args[:1]); err == nil && found != root {
		cmd = found
	}
	for i, arg := range args {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "-"), "=")
		if len(name) > 1 && strings.HasPrefix(arg, "-") && cmd.Flag(name) != nil {
			args[i] = "-" + arg
		}
	}
	return args
}
