package cli

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
)

// requestOf gives what a command like run makes of a command line.
func requestOf(t *testing.T, line string) (got run.Request, err error) {
	t.Setenv("E2E_WORKDIR", t.TempDir())
	root := rootCommand()
	root.AddCommand(withRequest(&cobra.Command{Use: "try"}, uses{narrowing: true}, func(_ *cobra.Command, r run.Request, _ []string) error {
		got = r
		return nil
	}))
	root.SetArgs(withTwoDashes(root, strings.Fields("try "+line)))
	err = root.Execute()
	return got, err
}

func TestFlagsMakeARequest(t *testing.T) {
	t.Setenv("E2E_TIMEOUT_SCALE", "2")
	for line, want := range map[string]OmegaMatcher{
		"":                             And(HaveField("Settings.TimeoutScale", 2.0), HaveField("Ginkgo", BeEmpty())),
		"--timeout-scale=3":            HaveField("Settings.TimeoutScale", 3.0),
		"--keep":                       HaveField("Settings.Keep", true),
		"-p --label-filter=mcp":        And(HaveField("Select.Labels", "mcp"), HaveField("Ginkgo", []string{"--p=true"})),
		"-focus one --focus=two":       HaveField("Select.Selection", HaveField("Focus", []string{"one", "two"})),
		"--focus= --label-filter=":     HaveField("Select.Focus", BeEmpty()),
		"--shard 2/3 --procs 2 -v":     And(HaveField("Select.Shard", "2/3"), HaveField("Ginkgo", []string{"--procs=2", "--v=true"})),
		"--gateway-url=http://gateway": HaveField("Settings.Cluster", true),
	} {
		NewWithT(t).Expect(requestOf(t, line)).To(want, line)
	}
}

func TestABadFlagIsBadInputWithItsName(t *testing.T) {
	for line, cause := range map[string]string{
		"--fcous=x":         "--fcous is no flag",
		"--focus":           "--focus needs a value",
		"--procs=many":      `--procs cannot be "many"`,
		"--timeout-scale=0": "E2E_TIMEOUT_SCALE",
		"--failed":          "--failed: ",
	} {
		_, err := requestOf(t, line)
		NewWithT(t).Expect(err).To(And(MatchError(ContainSubstring(cause)), Satisfy(run.IsBadInput)), line)
	}
}

func TestRunIsTheDefaultCommand(t *testing.T) {
	for line, want := range map[string]string{"": "run", "-p": "run -p", "--help": "--help", "--version": "--version", "list -p": "list -p"} {
		NewWithT(t).Expect(strings.Join(withDefaultCommand(strings.Fields(line)), " ")).To(Equal(want))
	}
}

func TestAScenariosCommandRepeatsItsOptions(t *testing.T) {
	for want, options := range map[string]scenario.Options{
		"test a b": {Repeat: 1, MinPass: 1, Paths: []string{"a", "b"}},
		"test --live --repeat=5 --min-pass=0.8 --allow-unchecked --allow-host=db:5432 a": {
			Live: true, Repeat: 5, MinPass: 0.8, AllowUnchecked: true, AllowHosts: []string{"db:5432"}, Paths: []string{"a"},
		},
	} {
		NewWithT(t).Expect(withScenarios(run.Request{}, options).Command).To(Equal(strings.Fields(want)))
	}
}
