package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/docs"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/owned"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/stdout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/write"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
)

var linter = sync.OnceValue(func() manifest.Linter {
	found, _ := manifest.NewLinter(sandbox.CRDs()) // embedded, and tested
	return found
})

func validateCommand() *cobra.Command {
	return &cobra.Command{
		Use: "validate PATH...", Short: "Check scenarios and their manifests, with no cluster", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			_, _ = readSettings(cmd) // a chart needs the tool cache
			scenarios, err := format.LoadPaths(paths)
			for _, s := range scenarios {
				for _, remark := range s.Remarks {
					stdout.Println("Warning:", redact.Text(remark))
				}
				lockErr := scenario.Options{}.CheckLocks([]*format.Scenario{s})
				problems := errors.Join(linter().Lint(s.Objects.Objects), s.Unresolved, proxy.CheckSizes(s), lockErr)
				if err = errors.Join(err, problems); problems == nil {
					stdout.Printf("%s is valid. Cases: %d\n", s.File(), len(s.Cases))
				}
			}
			return run.BadInput(err)
		},
	}
}

func initCommand() *cobra.Command {
	var output string
	var noLock bool
	cmd := &cobra.Command{
		Use: "init MANIFEST...", Short: "Print a first scenario for your manifests", Args: cobra.MinimumNArgs(1),
		Long: "Prints a scenario that passes as it is. If that goes to a file, it starts the agents once and writes their lock beside it.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			s, err := readSettings(cmd)
			options := target.SandboxOptions(s, nil)
			if err := errors.Join(err, options.Check()); err != nil {
				return run.BadInput(err)
			}
			canRun := func(container corev1.Container) error { return options.CanRun(cmd.Context(), container) }
			draft, lockName, err := initScenario(paths, output, !noLock, canRun)
			if err != nil || lockName == "" {
				return run.BadInput(err)
			}
			return writeFirstLock(cmd.Context(), s, draft, lockName)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write this new `FILE`, with its paths from that file's folder")
	cmd.Flags().BoolVar(&noLock, "no-lock", false, "give the scenario no lock, and start nothing")
	return cmd
}

// initScenario writes a first scenario to output, or prints it. It gives the name of the lock that it is to have, or "".
func initScenario(paths []string, output string, wantsLock bool, canRun write.Sandbox) (draft format.Packed, lockName string, err error) {
	isSaved := output != "" || printsToAFile()
	file := output
	if output == "" && isSaved {
		file, _ = os.Readlink("/proc/self/fd/1")             // Linux says where > leads
		if file != "" && !scenarioEnding.MatchString(file) { // a log, beside which nothing belongs
			file, isSaved = "", false
		}
	}
	if wantsLock && isSaved {
		lockName = lockNameFor(file)
	}
	draft.File = cmp.Or(file, "your.scenario.yaml")
	if draft.Text, err = write.Init(paths, draft.File, lockName, linter(), canRun); err != nil {
		return draft, "", err
	}
	if output == "" {
		stdout.Print(draft.Text)
	} else if _, err := os.Lstat(output); err == nil {
		return draft, "", fmt.Errorf("%s is there already; name another file", output)
	} else if err := textfile.Write(output, []byte(draft.Text)); err != nil {
		return draft, "", err
	}

	if wantsLock && !isSaved {
		fmt.Fprintln(os.Stderr, "For a lock, add lock: agents.lock.yaml to the saved scenario, and run test --update.")
	}
	// Only an editor needs the schema, so the scenario is good without it.
	if !isSaved {
		fmt.Fprintln(os.Stderr, "For an editor, save the schema beside the scenario: kaos-acceptance schema >"+write.SchemaFile)
	} else if err := write.Schema(filepath.Dir(draft.File)); err != nil {
		fmt.Fprintln(os.Stderr, "Warning: an editor may not complete the scenario's keys:", err)
	}
	return draft, lockName, nil
}

func printsToAFile() bool {
	info, err := os.Stdout.Stat()
	return err == nil && info.Mode().IsRegular()
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print the JSON Schema of a scenario, for an editor", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { stdout.Print(string(docs.ScenarioSchema)) },
	}
}

func addHostFlag(cmd *cobra.Command, o *scenario.Options) {
	cmd.Flags().StringSliceVar(&o.AllowHosts, "allow-host", nil, "let a scenario's pods reach this `HOST` or HOST:PORT")
}

func addUncheckedFlag(cmd *cobra.Command, o *scenario.Options) {
	cmd.Flags().BoolVar(&o.AllowUnchecked, "allow-unchecked", false, "let an expectation pass that could not be seen, and count it")
}

func addPlayFlags(cmd *cobra.Command, o *scenario.Options) {
	cmd.Flags().BoolVar(&o.Live, "live", false, "keep the real models, and ignore the scripted replies")
	cmd.Flags().IntVar(&o.Repeat, "repeat", 1, "run each case `N` times, and report its pass rate")
	cmd.Flags().Float64Var(&o.MinPass, "min-pass", 1, "the `SHARE` of a case's runs that must pass")
	addUncheckedFlag(cmd, o)
}

func recordCommand() *cobra.Command {
	options := scenario.Options{Live: true, Repeat: 1, MinPass: 1, IgnoreLock: true}
	cmd := &cobra.Command{
		Use: "record FILE", Short: "Run a scenario with the real models, and print it with their replies", Args: cobra.ExactArgs(1),
		Long: "Runs a scenario with the real models, plays their replies as its model, and prints it if both are green. The runs' own output goes to standard error.",
	}
	addHostFlag(cmd, &options)
	addUncheckedFlag(cmd, &options)
	return withRequest(cmd, uses{reports: true}, func(cmd *cobra.Command, r run.Request, paths []string) error {
		scenarios, err := format.LoadPaths(paths)
		if len(scenarios) > 1 {
			err = errors.New("record takes one scenario file")
		}
		if err != nil {
			return run.BadInput(err)
		}
		if err := owned.Check(r.Settings.Artifacts, draftName); err != nil {
			return run.BadInput(err)
		}
		s := scenarios[0]
		options.Paths = []string{s.File()}
		r = withScenarios(r, options)
		record, runErr := do(cmd.Context(), r, os.Stderr)
		if runErr != nil && !errors.Is(runErr, run.ErrRed) {
			return runErr
		}
		text, err := write.WithReplies(s, record)
		if err = cmp.Or(err, runErr); err == nil && s.Deployed() {
			fmt.Fprintln(os.Stderr, "The recording was not played, since that needs manifests.")
		} else if err == nil {
			fmt.Fprintln(os.Stderr, "\nPlaying the recording")
			options.Live, options.Packed = false, []format.Packed{{File: s.File(), Text: text}}
			r = withScenarios(r, options)
			_, err = do(cmd.Context(), r, os.Stderr)
		}
		if errors.Is(err, run.ErrRed) {
			err = errors.New("a run is red, so nothing is printed")
		} else if err == nil {
			_, err = io.WriteString(stdout.Writer, text)
		}
		if err != nil && text != "" {
			return keepDraft(r.Settings.Artifacts, text, err)
		}
		return err
	})
}

// draftName is the file of a recording that was not printed.
const draftName = "recorded.yaml"

// keepDraft saves a recording, and adds its place to the reason why it was not printed.
func keepDraft(artifacts, text string, reason error) error {
	draft := filepath.Join(artifacts, draftName)
	err := owned.Claim(artifacts, draftName)
	if err == nil {
		err = textfile.Write(draft, []byte(text))
	}
	if err != nil {
		return fmt.Errorf("%w; nor could the recording be saved: %w", reason, err)
	}
	return fmt.Errorf("%w; what was recorded is in %s", reason, draft)
}

func testCommand() *cobra.Command {
	var options scenario.Options
	var watch bool
	cmd := &cobra.Command{Use: "test PATH...", Short: "Run scenarios: test your own agents", Long: "Runs scenario files, or the *.scenario.yaml under folders."}
	addPlayFlags(cmd, &options)
	cmd.Flags().BoolVar(&watch, "watch", false, "run a scenario again whenever it, its manifests or its mapped commands' sources are saved")
	cmd.Flags().BoolVar(&options.Update, "update", false, "write each scenario's lock, with what its agents can do now")
	addHostFlag(cmd, &options)
	return withRequest(cmd, uses{narrowing: true, reports: true}, func(cmd *cobra.Command, r run.Request, paths []string) error {
		options.Paths = paths
		r = withScenarios(r, options)
		if options.Update {
			if err := checkUpdate(r); err != nil {
				return err
			}
		}
		if watch {
			return options.Watch(cmd.Context(), r, stdout.Writer)
		}
		_, err := do(cmd.Context(), r, stdout.Writer)
		return err
	})
}

// withScenarios makes a request run scenarios, and gives it the command that repeats that.
func withScenarios(r run.Request, o scenario.Options) run.Request {
	command := []string{"test"}
	if o.Live {
		command = append(command, "--live")
	}
	if o.Repeat > 1 {
		command = append(command, fmt.Sprint("--repeat=", o.Repeat), fmt.Sprint("--min-pass=", o.MinPass))
	}
	if o.AllowUnchecked {
		command = append(command, "--allow-unchecked")
	}
	for _, host := range o.AllowHosts {
		command = append(command, "--allow-host="+host)
	}
	r.Source = o
	r.Command = slices.Concat(command, o.Paths)
	return r
}
