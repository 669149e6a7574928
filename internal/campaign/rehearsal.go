package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/internal/upgrade"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/overlay"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// A Side is the release before or after an upgrade.
type Side struct{ Runtime, Chart, Operator string }

// An Upgrade is one to try on a sandbox of the campaign's own.
type Upgrade struct {
	From, To Side
	// Published takes each release's published chart and operator too.
	Published bool
	Scenarios []string
	// Command is how a user tries it again.
	Command string
}

// A rehearsal is an Upgrade that has been checked.
type rehearsal struct {
	Lab
	Upgrade
	from, to settings.Settings
	defect   sandbox.Defect
}

// Rehearse upgrades a sandbox under steady traffic, between the two halves of the check.
func (l Lab) Rehearse(ctx context.Context, u Upgrade) error {
	r, err := l.planRehearsal(u)
	if err := cmp.Or(err, session.Begin(l.path())); err != nil {
		return run.BadInput(err)
	}
	record, err := r.rehearse(ctx)
	if err != nil {
		record = report.Refused(redact.Text(err.Error()))
	}
	text, err := record.Publish(l.path())
	if l.printf("%s", text); err == nil && !record.Green() {
		return run.ErrRed
	}
	return err
}

// over reads the side as if its flags were the run's own.
func (f Side) over(s settings.Settings, flag string, published bool) (settings.Settings, error) {
	variables := map[string]string{"E2E_CHART": f.Chart, "E2E_OPERATOR": f.Operator, "E2E_AGENT_PACKAGE": f.Runtime}
	version := strings.TrimPrefix(f.Runtime, "v")
	_, err := semver.StrictNewVersion(version)
	if info, _ := os.Stat(f.Runtime); err == nil {
		if variables["E2E_AGENT_PACKAGE"] = tools.Runtime + "==" + version; published {
			variables["E2E_KAOS"] = version
		}
	} else if info == nil || !info.IsDir() {
		return s, fmt.Errorf("%s must be a release such as 0.8.4, or a runtime's folder, and is %q", flag, f.Runtime)
	}
	maps.DeleteFunc(variables, func(_, value string) bool { return value == "" })
	s, err = s.With(variables)
	return s, errors.Join(err, target.SandboxOptions(s, nil).Check())
}

func (l Lab) planRehearsal(u Upgrade) (rehearsal, error) {
	r, s := rehearsal{Lab: l, Upgrade: u}, l.Settings
	err := errors.Join(l.needOwnSandbox(), os.RemoveAll(l.path("traffic.json")))
	if s.AgentPackage+s.KAOS+s.Versions[component.Agent] != "" {
		err = errors.Join(err, errors.New("--from and --to choose the runtimes, and --published whole releases; unset E2E_AGENT_PACKAGE, E2E_KAOS and E2E_VERSIONS"))
	}
	var problems [5]error
	r.from, problems[0] = u.From.over(s, "--from", u.Published)
	r.to, problems[1] = u.To.over(s, "--to", u.Published)
	_, problems[2] = upgrade.LoadScenarios(u.Scenarios)
	_, _, problems[3] = known.Load(s.KnownFailures)
	_, problems[4] = overlay.Load(s.Overlay)
	if r.from.NamesChart() != r.to.NamesChart() && errors.Join(problems[:2]...) == nil {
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

func (r rehearsal) rehearse(ctx context.Context) (record report.Run, err error) {
	stage, err := r.Start(ctx, r.from, func(o *sandbox.Options) {
		o.Next = &sandbox.Next{AgentPackage: r.to.AgentPackage, Operator: r.to.Operator, Defect: r.defect.Name}
	})
	if err != nil {
		return record, err
	}
	defer stage.Stop()
	half := upgrade.Half{State: filepath.Join(stage.Dir, "upgrade.json"), Scenarios: r.Scenarios, SameVersion: true, Rehearsed: true}
	if record, err = r.check(ctx, stage, "before", half); err != nil || !record.Green() {
		record.Notes = append(record.Notes, "This is before the upgrade, which was not tried.")
		return record, err
	} else if err := errors.Join(record.Write(r.path("before")), report.Begin(r.path())); err != nil {
		return record, err
	}
	traffic, tookOver, err := r.swap(ctx, stage.Sandbox, half.State)
	if half.After, half.Scenarios = true, nil; err != nil {
		return record, err
	} else if record, err = r.check(ctx, stage, "after", half); err != nil {
		return record, err
	}
	if !tookOver && record.Green() {
		record.Problem = "the agents did not move to the new runtime, so it was not tested; the new chart and operator must obey defaultImages.agentRuntime"
	}
	if record.Notes = append(record.Notes, redact.Text(traffic.String())); r.defect.Name != "" {
		record.Defect = record.Judge(r.defect.Name, regexp.MustCompile(r.defect.About), 1)
	}
	return record, textfile.WriteJSON(r.path("traffic.json"), traffic)
}

func (r rehearsal) check(ctx context.Context, stage Stage, when string, half upgrade.Half) (report.Run, error) {
	r.printf("Checking %s the upgrade; %s\n", when, stage.Components)
	request := r.on(stage, report.Selection{})
	request.Specs.Upgrade = &half
	s := &request.Settings // the sandbox has obeyed these, and can keep nothing
	s.Chart, s.ChartRepository, s.Operator, s.HelmValues, s.Defect, s.Keep = "", "", "", "", "", false
	record, err := r.do(ctx, r.path(), request)
	for _, spec := range record.Specs {
		if spec.Failure != nil {
			spec.Failure.Rerun = redact.Text(r.Command)
		}
	}
	return record, err
}

// swap upgrades the sandbox under traffic, which lasts until the new pods have taken over.
func (r rehearsal) swap(ctx context.Context, running *sandbox.Sandbox, statePath string) (traffic upgrade.Traffic, tookOver bool, err error) {
	access := target.Access{Kubeconfig: running.Kubeconfig}
	state, stateErr := upgrade.ReadState(statePath)
	way, wayErr := gateway.New(gateway.Config{URL: running.GatewayURL}, r.to.Limits())
	c, err := access.Connect(r.to.Limits())
	if err := errors.Join(stateErr, wayErr, err); err != nil {
		return traffic, false, err
	}
	r.printf("Upgrading, under steady traffic\n")
	stop := state.SendTraffic(ctx, way)
	defer func() { traffic = stop() }()
	values, err := running.Upgrade(ctx)
	if err == nil && r.to.NamesChart() {
		err = target.NewRelease(r.to, access, values, r.Out).Replace(ctx)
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
