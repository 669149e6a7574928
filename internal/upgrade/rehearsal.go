package upgrade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/owned"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/daemon"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/overlay"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// A Side is the release before or after an upgrade.
type Side struct{ Runtime, Chart, Operator string }

// A Rehearsal is an upgrade to try on a sandbox of its own.
type Rehearsal struct {
	From, To Side
	// Published takes each release's published chart and operator too.
	Published bool
	Scenarios []string
	// Command is how a user tries it again.
	Command string
}

// A rehearsal is a Rehearsal that has been checked.
type rehearsal struct {
	Rehearsal
	// given are the run's own settings, and from and to those of each side.
	given, from, to settings.Settings
	defect          sandbox.Defect
	out             io.Writer
}

// Run upgrades a sandbox under steady traffic, between the two halves of the check.
func (u Rehearsal) Run(ctx context.Context, s settings.Settings, out io.Writer) error {
	r := rehearsal{Rehearsal: u, given: s, out: out}
	if err := r.plan(); err != nil {
		return run.BadInput(err)
	}
	if err := session.Begin(s.Artifacts); err != nil {
		return run.BadInput(err)
	}
	if err := owned.Claim(s.Artifacts, "traffic.json", "console.log", "before"); err != nil {
		return run.BadInput(err)
	}
	if err := os.RemoveAll(r.artifact("traffic.json")); err != nil { // an earlier rehearsal's
		return err
	}
	record, err := r.rehearse(ctx)
	if errors.Is(err, run.ErrRed) { // it was interrupted, and its results so far stay
		record.Problem = cmp.Or(record.Problem, "the rehearsal was interrupted")
	} else if err != nil {
		record = report.Refused(redact.Text(err.Error()))
	}
	text, err := record.Publish(s.Artifacts)
	fmt.Fprint(out, text)
	if err == nil && !record.Green() {
		return run.ErrRed
	}
	return err
}

func (r rehearsal) artifact(name string) string { return filepath.Join(r.given.Artifacts, name) }

// over reads the side as if its flags were the run's own.
func (f Side) over(s settings.Settings, flag string, published bool) (settings.Settings, error) {
	variables := map[string]string{"E2E_CHART": f.Chart, "E2E_OPERATOR": f.Operator, "E2E_AGENT_PACKAGE": f.Runtime}
	version := strings.TrimPrefix(f.Runtime, "v")
	_, err := semver.StrictNewVersion(version)
	if info, _ := os.Stat(f.Runtime); err == nil {
		variables["E2E_AGENT_PACKAGE"] = tools.Runtime + "==" + version
		if published {
			variables["E2E_KAOS"] = version
		}
	} else if info == nil || !info.IsDir() {
		return s, fmt.Errorf("%s must be a release such as 0.8.4, or a runtime's folder, and is %q", flag, f.Runtime)
	}
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	s, err = s.With(variables)
	return s, errors.Join(err, target.SandboxOptions(s, nil).Check())
}

// plan reads both sides. Its error names every problem.
func (r *rehearsal) plan() error {
	s := r.given
	problems := []error{s.NeedOwnSandbox()}
	if s.AgentPackage+s.KAOS+s.Versions[component.Agent] != "" {
		problems = append(problems, errors.New("--from and --to choose the runtimes, and --published whole releases; "+
			"unset E2E_AGENT_PACKAGE, E2E_KAOS and E2E_VERSIONS"))
	}
	var fromErr, toErr error
	r.from, fromErr = r.From.over(s, "--from", r.Published)
	r.to, toErr = r.To.over(s, "--to", r.Published)
	if fromErr == nil && toErr == nil && r.from.NamesChart() != r.to.NamesChart() {
		problems = append(problems, errors.New("only one side has a chart or an operator, and the stand-in cannot take turns with a real one; give both"))
	}
	_, scenarioErr := LoadScenarios(r.Scenarios)
	_, _, listErr := known.Load(s.KnownFailures)
	_, overlayErr := overlay.Load(s.Overlay)
	return errors.Join(append(problems, r.findDefect(), fromErr, toErr, scenarioErr, listErr, overlayErr)...)
}

func (r *rehearsal) findDefect() error {
	var names []string
	for _, defect := range sandbox.UpgradeDefects() {
		names = append(names, defect.Name)
		if defect.Name == r.given.Defect {
			r.defect = defect
		}
	}
	if r.given.Defect != "" && (r.defect.Name == "" || r.from.NamesChart()) {
		return fmt.Errorf("E2E_DEFECT: an upgrade's defects are %s, and they need the stand-in operator", strings.Join(names, ", "))
	}
	return nil
}

func (r rehearsal) rehearse(ctx context.Context) (report.Run, error) {
	running, err := daemon.Start(ctx, r.from, r.out, func(o *sandbox.Options) {
		o.Next = &sandbox.Next{AgentPackage: r.to.AgentPackage, Operator: r.to.Operator, Defect: r.defect.Name}
	})
	if err != nil {
		return report.Run{}, err
	}
	defer running.Stop()
	state := filepath.Join(running.Dir, "upgrade.json")

	before, err := r.check(ctx, running, Half{State: state, Scenarios: r.Scenarios})
	if err != nil || !before.Green() {
		before.Notes = append(before.Notes, "This is before the upgrade, which was not tried.")
		return before, err
	}
	if err := errors.Join(before.Write(r.artifact("before")), report.Begin(r.given.Artifacts)); err != nil {
		return before, err
	}

	traffic, tookOver, err := r.swap(ctx, running, state)
	if err != nil {
		return before, err
	}

	after, err := r.check(ctx, running, Half{State: state, After: true})
	if err != nil {
		return after, err
	}
	if !tookOver && after.Green() {
		after.Problem = "the agents did not move to the new runtime, so it was not tested; the new chart and operator must obey defaultImages.agentRuntime"
	}
	traffic.FirstFailure = redact.Text(traffic.FirstFailure)
	after.Notes = append(after.Notes, traffic.String())
	if r.defect.Name != "" {
		after.Defect = after.Judge(r.defect.Name, regexp.MustCompile(r.defect.About), 1)
	}
	return after, textfile.WriteJSON(r.artifact("traffic.json"), traffic)
}

// check runs one half, with its console's output in a file.
func (r rehearsal) check(ctx context.Context, running *sandbox.Sandbox, half Half) (report.Run, error) {
	when := "before"
	if half.After {
		when = "after"
	}
	fmt.Fprintf(r.out, "Checking %s the upgrade; %s\n", when, running.Components)
	console, err := os.Create(r.artifact("console.log"))
	if err != nil {
		return report.Run{}, err
	}
	defer console.Close()

	s := r.given
	s.Chart, s.ChartRepository, s.Operator, s.HelmValues, s.Defect = "", "", "", "", "" // the sandbox has obeyed these
	s.Keep = false                                                                      // it ends with the command
	half.SameVersion, half.Rehearsed = true, true
	record, err := run.Do(ctx, run.Request{Settings: s, Target: daemon.Target(running), Source: half}, console)
	for _, spec := range record.Specs {
		if spec.Failure != nil {
			spec.Failure.Rerun = redact.Text(r.Command)
		}
	}
	return record, err
}

// swap upgrades the sandbox under traffic, which lasts until the new pods have taken over.
func (r rehearsal) swap(ctx context.Context, running *sandbox.Sandbox, statePath string) (traffic Traffic, tookOver bool, err error) {
	access := target.Access{Kubeconfig: running.Kubeconfig}
	state, stateErr := ReadState(statePath)
	way, wayErr := gateway.New(gateway.Config{URL: running.GatewayURL}, r.to.Limits())
	c, err := access.Connect(r.to.Limits())
	if err := errors.Join(stateErr, wayErr, err); err != nil {
		return traffic, false, err
	}
	fmt.Fprintln(r.out, "Upgrading, under steady traffic")
	stop := state.SendTraffic(ctx, way)
	defer func() { traffic = stop() }()
	values, err := running.Upgrade(ctx)
	if err == nil && r.to.NamesChart() {
		err = target.NewRelease(r.to, access, values, r.out).Replace(ctx)
	}
	if err != nil {
		return traffic, false, fmt.Errorf("the upgrade failed: %w", err)
	}
	waiting, cancel := context.WithTimeout(ctx, c.Limits.Ready)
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
