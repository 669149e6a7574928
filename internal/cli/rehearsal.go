package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/overlay"
	"github.com/kaos-acceptance/kaos-acceptance/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/internal/upgrade"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/known"
	"github.com/kaos-acceptance/kaos-acceptance/support/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
	"github.com/kaos-acceptance/kaos-acceptance/support/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// A side is the release before or after an upgrade, as the flags give it.
type side struct{ runtime, chart, operator string }

// A rehearsal is an upgrade on a sandbox of the command's own.
type rehearsal struct {
	from, to  settings.Settings
	defect    sandbox.Defect
	scenarios []string
}

func rehearsalCommand() *cobra.Command {
	var from, to side
	var whole bool
	cmd := &cobra.Command{
		Use: "upgrade --from V --to V [SCENARIO...]", Short: "Check that what runs on KAOS survives an upgrade", Args: cobra.ArbitraryArgs,
		Long: "Tries an upgrade on a sandbox, under steady traffic. On a cluster, run upgrade before, upgrade KAOS your own way, and run upgrade after.",
		RunE: func(cmd *cobra.Command, paths []string) error {
			r, err := planRehearsal(from, to, whole, paths)
			if err := errors.Join(err, os.RemoveAll(filepath.Join(r.from.Artifacts, "traffic.json"))); err != nil {
				return refuse(r.from.Artifacts, err)
			}
			return r.run(cmd.Context())
		},
	}
	for name, flags := range map[string]*side{"from": &from, "to": &to} {
		cmd.Flags().StringVar(&flags.runtime, name, "", "the agent runtime to go "+name+": a `VERSION`, or a folder")
		cmd.Flags().StringVar(&flags.chart, name+"-chart", "", "its `CHART` (default: --chart)")
		cmd.Flags().StringVar(&flags.operator, name+"-operator", "", "its operator's `SOURCE` (default: --operator)")
	}
	cmd.Flags().BoolVar(&whole, "published", false, "take each release's published chart and operator too")
	return cmd
}

// settings reads the side as if its flags were the run's own.
func (f side) settings(flag string, whole bool) (settings.Settings, error) {
	variables := map[string]string{"E2E_CHART": f.chart, "E2E_OPERATOR": f.operator, "E2E_AGENT_PACKAGE": f.runtime}
	version := strings.TrimPrefix(f.runtime, "v")
	_, err := semver.StrictNewVersion(version)
	if info, _ := os.Stat(f.runtime); err == nil {
		variables["E2E_AGENT_PACKAGE"], variables["E2E_KAOS"] = tools.Runtime+"=="+version, map[bool]string{true: version}[whole]
	} else if info == nil || !info.IsDir() {
		return settings.Settings{}, fmt.Errorf("%s must be a release such as 0.8.4, or a runtime's folder, and is %q", flag, f.runtime)
	}
	for name, value := range variables {
		if value != "" {
			defer os.Setenv(name, os.Getenv(name))
			_ = os.Setenv(name, value)
		}
	}
	s, err := settings.Load()
	return s, errors.Join(err, target.SandboxOptions(s, nil).Check())
}

func planRehearsal(from, to side, whole bool, paths []string) (r rehearsal, err error) {
	s, err := measuringSettings()
	if s.AgentPackage+s.KAOS+s.Versions[component.Agent] != "" {
		err = errors.Join(err, errors.New("--from and --to choose the runtimes, and --published whole releases; unset E2E_AGENT_PACKAGE, E2E_KAOS and E2E_VERSIONS"))
	}
	var problems [6]error
	r.from, problems[0] = from.settings("--from", whole)
	r.to, problems[1] = to.settings("--to", whole)
	r.scenarios, problems[2] = findScenarios(paths)
	_, problems[3] = upgrade.LoadScenarios(r.scenarios)
	_, problems[4] = known.Load(s.KnownFailures)
	_, problems[5] = overlay.Load(s.Overlay)
	if r.from.Artifacts = s.Artifacts; r.from.NamesChart() != r.to.NamesChart() && errors.Join(problems[:2]...) == nil {
		err = errors.Join(err, errors.New("only one side has a chart or an operator, and the stand-in cannot take turns with a real one; give both"))
	}
	var names []string
	for _, defect := range sandbox.UpgradeDefects() {
		if names = append(names, defect.Name); defect.Name == s.Defect {
			r.defect = defect
		}
	}
	if s.Defect != "" && (r.defect.Name == "" || r.from.NamesChart()) {
		err = errors.Join(err, fmt.Errorf("E2E_DEFECT: an upgrade's defects are %s, and they need the stand-in operator", strings.Join(names, ", ")))
	}
	return r, errors.Join(err, errors.Join(problems[:]...))
}

func commandAgain() string {
	words := []string{"kaos-acceptance"}
	for _, word := range os.Args[1:] {
		words = append(words, shell.Quote(word))
	}
	return strings.Join(words, " ")
}

func (r rehearsal) run(ctx context.Context) error {
	artifacts := r.from.Artifacts
	if err := report.Begin(artifacts); err != nil {
		return badInput(err)
	}
	run, err := r.rehearse(ctx)
	if err != nil {
		run = report.Refused(redact.Text(err.Error()))
	}
	text, err := run.Publish(artifacts)
	if fmt.Print(text); err == nil && !run.Green() {
		return errRed
	}
	return err
}

func (r rehearsal) rehearse(ctx context.Context) (run report.Run, err error) {
	running, err := startSandboxFor(ctx, r.from, false, func(o *sandbox.Options) {
		o.Next = &sandbox.Next{AgentPackage: r.to.AgentPackage, Operator: r.to.Operator, Defect: r.defect.Name}
	})
	if err != nil {
		return run, err
	}
	defer running.Stop()
	env, statePath := runner.On(running), filepath.Join(running.Dir, "upgrade.json")
	for _, name := range []string{"E2E_CHART", "E2E_CHART_REPOSITORY", "E2E_OPERATOR", "HELM_VALUES_FILE", "E2E_DEFECT"} {
		env = append(env, name+"=") // the sandbox has obeyed them
	}
	half := func(dir string, words ...string) (report.Run, error) {
		fmt.Printf("Checking %s the upgrade; %s\n", words[0], running.Components)
		run, err := runner.Self().Run(ctx, dir, env, slices.Concat([]string{"upgrade"}, words, []string{"--state", statePath})...)
		run.Notes = slices.DeleteFunc(run.Notes, func(note string) bool { return strings.HasPrefix(note, "E2E_KEEP") })
		for _, spec := range run.Specs {
			if spec.Failure != nil {
				spec.Failure.Rerun = redact.Text(commandAgain())
			}
		}
		return run, err
	}
	if run, err = half(r.from.Artifacts, append([]string{"before"}, r.scenarios...)...); err != nil || !run.Green() {
		run.Notes = append(run.Notes, "This is before the upgrade, which was not tried.")
		return run, err
	}
	if err := errors.Join(run.Write(filepath.Join(r.from.Artifacts, "before")), report.Begin(r.from.Artifacts)); err != nil {
		return run, err
	}
	traffic, tookOver, err := r.swap(ctx, running, statePath)
	if err != nil {
		return run, err
	} else if run, err = half(r.from.Artifacts, "after"); err != nil {
		return run, err
	}
	if !tookOver && run.Green() {
		run.Problem = "the agents did not move to the new runtime, so it was not tested; the new chart and operator must obey defaultImages.agentRuntime"
	}
	if run.Notes = append(run.Notes, redact.Text(traffic.String())); r.defect.Name != "" {
		run.Defect = run.Judge(r.defect.Name, regexp.MustCompile(r.defect.About), 1)
	}
	return run, writeJSON(filepath.Join(r.from.Artifacts, "traffic.json"), traffic)
}

// swap upgrades the sandbox under traffic, which lasts until the new pods have taken over.
func (r rehearsal) swap(ctx context.Context, running *sandbox.Sandbox, statePath string) (traffic upgrade.Traffic, tookOver bool, err error) {
	access := target.Access{Kubeconfig: running.Kubeconfig}
	state, stateErr := upgrade.ReadState(statePath)
	way, wayErr := gateway.New(gateway.Config{URL: running.GatewayURL})
	c, err := access.Connect()
	if err := errors.Join(stateErr, wayErr, err); err != nil {
		return traffic, false, err
	}
	fmt.Println("Upgrading, under steady traffic")
	stop := state.SendTraffic(ctx, way)
	defer func() { traffic = stop() }()
	values, err := running.Upgrade(ctx)
	if err == nil && r.to.NamesChart() {
		err = target.NewRelease(r.to, access, values, os.Stdout).Replace(ctx)
	}
	if err != nil {
		return traffic, false, fmt.Errorf("the upgrade failed: %w", err)
	}
	waiting, cancel := context.WithTimeout(ctx, timeouts.Ready)
	defer cancel()
	echo := c.Visit(state.Groups[0].Namespace.Name).Existing(cluster.Agent, state.Name("echo"))
	err = cluster.Until(waiting, func(ctx context.Context) error { // the second half says what did not roll out
		if state, _ := echo.State(ctx); state.IsRefused() {
			return cluster.Hopeless(errors.New(state.Status.Message))
		}
		pods, err := echo.Pods(ctx)
		if len(pods) != 1 || !strings.HasSuffix(pods[0].Spec.Containers[0].Image, ":"+sandbox.NextTag) {
			return cmp.Or(err, errors.New("the old pod is still there"))
		}
		return nil
	})
	return traffic, err == nil, nil
}
