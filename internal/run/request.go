// Package run does one run of the specs. All that runs specs calls Do with a Request.
package run

import (
	"errors"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/internal/upgrade"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
)

// A Request is all that a run is given. It travels to the run's processes as one file.
type Request struct {
	Settings settings.Settings
	// Target, if set, is a sandbox that the caller owns. Without one, the run opens the target that the settings name.
	Target *target.Info
	Specs  Source
	Select selection.Choice
	// Ginkgo has those of its flags that choose no specs.
	Ginkgo []string
}

// A Source gives the specs. With neither of the first two fields, they are those that the program has registered.
type Source struct {
	Scenarios *scenario.Options
	Upgrade   *upgrade.Half
	// Command is the words by which a user runs them again.
	Command []string
}

// load checks the request, and hands this process's session to its specs.
func (r Request) load() (err error) {
	s, own := r.Settings, suite.Session()
	if r.Target != nil {
		s.Cluster, s.OperatorExternal, s.Namespace = true, true, ""
		s.Kubeconfig, s.Context, s.Gateway = r.Target.Access.Kubeconfig, r.Target.Access.Context, r.Target.Gateway
	}
	switch own.Input, err = session.Check(s); {
	case r.Specs.Scenarios != nil:
		return errors.Join(err, r.Specs.Scenarios.Register(own))
	case r.Specs.Upgrade != nil:
		return errors.Join(err, r.Specs.Upgrade.Register(own))
	}
	return err
}

// A Listing is what a request would run.
type Listing struct {
	selection.Selection
	Known known.List

	plan  selection.Plan
	flags ginkgoFlags
}

// previewing guards Ginkgo's tree of specs, of which a process has one.
var previewing sync.Mutex

// List checks a request and chooses its specs. It starts nothing, and writes nothing.
func List(r Request) (l Listing, err error) {
	previewing.Lock()
	defer previewing.Unlock()
	l.flags, err = parseGinkgoFlags(r.Ginkgo)
	l.plan = selection.Plan{Choice: r.Select, Command: r.Specs.Command, Whole: r.Specs.Upgrade != nil, UsersOwn: r.Specs.Scenarios != nil || r.Specs.Upgrade != nil}
	l.plan.Live = r.Specs.Scenarios != nil && r.Specs.Scenarios.Live
	config := l.flags.suite
	if err = errors.Join(err, r.load(), l.plan.Configure(&config)); err != nil {
		return l, BadInput(err)
	} else if err := l.flags.vet(config); err != nil {
		return l, BadInput(err)
	}
	config.DryRun, l.Known = false, suite.Session().Known
	if l.Selection, err = l.plan.Choose(config); errors.Is(err, selection.ErrLost) {
		return l, err
	}
	return l, BadInput(err)
}
