package scenario

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

var hostAndPort = regexp.MustCompile(`^([\w.-]+|\[[0-9a-fA-F:]+\])(:\d{1,5})?$`)

// CheckHosts refuses a value of --allow-host that is no HOST or HOST:PORT.
func CheckHosts(hosts []string) (problems error) {
	for _, host := range hosts {
		if !hostAndPort.MatchString(host) {
			problems = errors.Join(problems, fmt.Errorf("--allow-host %q is no host; write one like api.openai.com or 127.0.0.1:8080", host))
			continue
		}
		name, port := podnet.SplitHost(host)
		if number, err := strconv.ParseUint(port, 10, 16); port != "" && (err != nil || number == 0) {
			problems = errors.Join(problems, fmt.Errorf("--allow-host %q has no port from 1 to 65535", host))
		}
		if port == "" && (name == "localhost" || net.ParseIP(name).IsLoopback()) {
			problems = errors.Join(problems, fmt.Errorf("--allow-host %q would open every port of this machine; name one, as in %[1]s:8080", host))
		}
	}
	return problems
}

// Prepare checks a scenario against the target, readies a sandbox for it, and gives the objects to apply.
func (o Options) Prepare(ctx context.Context, run *session.Session, s *format.Scenario, namespace *cluster.Namespace) (*proxy.Layout, *cluster.Bundle, error) {
	layout := proxy.Lay(s, namespace.Name, o.Live)
	if err := o.confine(ctx, run, layout); err != nil {
		return nil, nil, err
	}
	for _, remark := range s.Remarks {
		run.Spec.Notes = append(run.Spec.Notes, "Note: "+remark)
	}
	for _, change := range slices.Concat(s.LeftOut, layout.Changes, allowedByStandIn(s, run.Info.Components)) {
		run.Spec.Notes = append(run.Spec.Notes, fmt.Sprintf("In the suite's copy of %s: %s", s.Name, change))
	}
	if err := layout.Check(ctx, namespace); err != nil {
		return nil, nil, err
	}
	if err := refusePodless(run, layout); err != nil {
		return nil, nil, err
	}
	var err error
	if run.Info.Sandbox != nil {
		err = o.readySandbox(ctx, run, layout, namespace.Name)
	} else {
		err = refuseHiddenAPIs(s, errors.New("the target is a cluster"))
	}
	if err != nil {
		return nil, nil, err
	}
	bundle, err := layout.Bundle(namespace, run.Secret)
	return layout, bundle, err
}

// allowedByStandIn names what runs only because the stand-in operator takes more than a KAOS with its default values does.
func allowedByStandIn(s *format.Scenario, parts component.List) (changes []string) {
	if !slices.Contains(parts, sandbox.StandIn) {
		return nil
	}
	for _, o := range s.Objects.Objects {
		if o.Text("spec", "maxReadScope") == "user" || o.Text("spec", "config", "memory", "maxReadScope") == "user" {
			changes = append(changes, o.Key()+" is allowed maxReadScope: user by the stand-in operator; KAOS allows that only where it authenticates users")
		}
	}
	return changes
}

// Start applies the named objects, and waits until they answer.
func Start(ctx context.Context, run *session.Session, app *deploy.App, keys []string) error {
	app.Proxy = proxy.Name
	keys, err := enforce(ctx, run, app, keys)
	if err == nil {
		err = proxy.Start(ctx, app, keys)
	}
	if err != nil {
		f := failure.FromError(err)
		f.Hint = refusedAtStart(ctx, run, app.Namespace.Name)
		return &f
	}
	return nil
}
