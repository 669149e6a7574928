// Package run does one run of the specs. All that runs specs calls Do with a Request.
//
//	kaos-acceptance         reads the request, chooses the specs and shows the progress
//	└─ Ginkgo's command     the same program under another name; the request reaches it as one file
//	   ├─ process 1         opens the target for all, runs specs and writes the reports
//	   │  └─ the sandbox    if the run starts one
//	   └─ processes 2, 3, 4 each with a namespace and a session of its own
//
// A measurement owns the sandbox and calls Do many times. A bare ginkgo or go test starts at the second or third line,
// and each process then reads the variables itself. The specs are those that acceptance/ has registered, unless the
// request has a Source, such as scenarios or one half of an upgrade.
package run

import (
	"cmp"
	"errors"
	"os"
	"sync"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report/known"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
)

// A Request is all that a run is given. It travels to the run's processes as one file.
type Request struct {
	Settings settings.Settings
	// Target, if set, is a sandbox that the caller owns. Without one, the run opens the target that the settings name.
	Target *target.Info
	// Source gives the specs. With none, they are those that the program has registered.
	Source Source
	Select selection.Choice
	// Ginkgo has those of its flags that choose no specs.
	Ginkgo []string
	// Command is the words after the program's name by which a user runs these specs again.
	Command []string
	// Program is that name. By default it is this program's, as it was typed.
	Program string
}

// A Source makes specs of a user's files. Register its type with encoding/gob, by which it travels.
// A Job's pod lacks the user's files, so package job must pack those of a source that it is to run.
type Source interface {
	// Specs reads the files, and gives the function that declares their specs to Ginkgo. Its error is bad input.
	Specs(*session.Session) (declare func(), err error)
	Traits() selection.Traits
}

// load checks the request, and hands this process's session to its specs.
func (r Request) load() error {
	s := r.Settings
	if r.Target != nil {
		s.Cluster = true
		s.OperatorExternal = true
		s.Namespace = ""
		s.Kubeconfig = r.Target.Access.Kubeconfig
		s.Context = r.Target.Access.Context
		s.Gateway = r.Target.Gateway
	}
	input, inputErr := session.Check(s)
	worker.Session().Input = input

	selection.Declare(func() {})
	if r.Source == nil {
		return inputErr
	}
	specs, err := r.Source.Specs(worker.Session())
	if err == nil {
		selection.Declare(specs)
	}
	return errors.Join(inputErr, err)
}

func (r Request) plan() selection.Plan {
	plan := selection.Plan{Choice: r.Select, Command: append([]string{cmp.Or(r.Program, os.Args[0])}, r.Command...)}
	if r.Source != nil {
		plan.Declared = true
		plan.Traits = r.Source.Traits()
	}
	return plan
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
func List(r Request) (Listing, error) {
	previewing.Lock()
	defer previewing.Unlock()

	flags, flagsErr := parseGinkgoFlags(r.Ginkgo)
	plan, config := r.plan(), flags.suite
	if err := errors.Join(flagsErr, r.load(), plan.Configure(&config)); err != nil {
		return Listing{}, BadInput(err)
	}
	if err := flags.vet(config); err != nil {
		return Listing{}, BadInput(err)
	}
	config.DryRun = false
	chosen, err := plan.Choose(config)
	if !errors.Is(err, selection.ErrLost) { // that one is red
		err = BadInput(err)
	}
	return Listing{Selection: chosen, Known: worker.Session().Known, plan: plan, flags: flags}, err
}
