package upgrade

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// heldFor is how long a sweep spares what the first half leaves.
const heldFor = 30 * 24 * time.Hour

// passing are the kinds whose objects may end by themselves.
var passing = []string{"Job", "Pod"}

// once is how a scenario is played in each half.
var once = scenario.Options{Repeat: 1, MinPass: 1}

// A Half is upgrade before or upgrade after. It travels to the run's process.
type Half struct {
	After bool
	// State is the state file's absolute path.
	State string
	// Scenarios are the first half's paths. The second takes them from the state.
	Scenarios []string
	// AllowHosts are those outside that their pods may reach.
	AllowHosts []string
	// SameVersion accepts that nothing was upgraded.
	SameVersion bool
	// Rehearsed is true on a sandbox that ends with the command, where nothing can stay.
	Rehearsed bool
}

// A check is a Half as it runs.
type check struct {
	Half
	run       *session.Session
	state     State
	scenarios []*format.Scenario
	// sites has one for each of the state's groups.
	sites []site
	// red is true once a spec has failed, and saved once the state has been written.
	red, saved bool
	// usedUp is true once the second half has come to the last of the objects that it edits and deletes.
	usedUp bool
	// sameImage is true once the report says that the runtime did not change.
	sameImage bool
}

type site struct {
	namespace *cluster.Namespace
	app       *deploy.App
}

// LoadScenarios reads those that are to stay across an upgrade.
func LoadScenarios(paths []string) ([]*format.Scenario, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	scenarios, err := format.LoadPaths(paths)
	for _, s := range scenarios {
		if err = errors.Join(err, proxy.CheckSecrets(s, false)); s.Deployed() {
			err = errors.Join(err, fmt.Errorf("%s: an upgrade's scenario needs manifests; run one without them by test --live", s.Position("manifests")))
		}
	}
	return scenarios, errors.Join(err, once.CheckLocks(scenarios))
}

func init() { gob.Register(Half{}) } // as a run's source

// Traits describe the half to a run.
func (Half) Traits() selection.Traits { return selection.Traits{Whole: true} }

// Specs gives the half's, in one container. Its error is bad input.
func (h Half) Specs(run *session.Session) (declare func(), err error) {
	switch {
	case h.State == "":
		return nil, errors.New("--state must name a file, the same for both halves")
	case !run.Settings.Cluster:
		return nil, errors.New("a run's own sandbox ends with it; set E2E_TARGET=cluster or source the env of sandbox up, or use upgrade --from and --to")
	case len(h.Scenarios) > 0 && run.Settings.Namespace != "":
		return nil, errors.New("a scenario keeps its names, so it needs a namespace of its own; unset E2E_NAMESPACE, or leave the scenarios out")
	}
	c := &check{Half: h, run: run}
	if h.After {
		err = c.readState()
	} else {
		err = errors.Join(checkFree(h.State), scenario.CheckHosts(h.AllowHosts))
	}
	scenarios, loadErr := LoadScenarios(c.Scenarios)
	c.scenarios = scenarios
	return func() {
		ginkgo.Describe("Across an upgrade,", ginkgo.Ordered, ginkgo.ContinueOnFailure, ginkgo.Label("upgrade"), c.specs)
	}, errors.Join(err, loadErr)
}

// readState takes the second half's input from what the first has left.
func (c *check) readState() (err error) {
	if c.state, err = ReadState(c.State); err != nil {
		return err
	}
	if c.state.Ended {
		return fmt.Errorf("%s is the state of an upgrade that has been checked and removed; start again with upgrade before", c.State)
	}
	c.run.Settings.OperatorExternal = true // an operator that the upgrade lost is a finding, and not something to install
	for _, group := range c.state.Groups[1:] {
		c.Scenarios = append(c.Scenarios, group.scenarioFile(c.State))
	}
	return nil
}

func (c *check) specs() {
	ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
		ginkgo.DeferCleanup(c.cleanUp, ginkgo.NodeTimeout(c.run.Info.Limits.Ready))
		start := c.deploy
		if c.After {
			start = c.resume
		}
		if err := start(ctx); err != nil {
			worker.FailAt(c.State, failure.FromError(err))
		}
	})
	ginkgo.JustAfterEach(func() {
		if c.red || !ginkgo.CurrentSpecReport().Failed() {
			return
		}
		c.red = true
		if c.After && !c.Rehearsed && c.sites != nil {
			c.note("What upgrade before left stays, with its state. Run upgrade after again, or remove it with sweep --held.")
		}
	})

	c.objectSpecs()
	c.behaviourSpecs()
	for i, s := range c.scenarios {
		ginkgo.Describe(s.Name, scenario.Labels(s), func() {
			if c.After {
				ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) { worker.SetUp(c.replaceProxy(ctx, 1+i, s)) })
			}
			once.DeclareCases(c.run, s, func() *cluster.Namespace { return c.sites[1+i].namespace })
		})
	}
	if c.After {
		c.changeSpecs()
	} else {
		ginkgo.It("what runs is recorded in the state file", func(ctx ginkgo.SpecContext) {
			if err := c.save(ctx); err != nil {
				worker.FailAt(c.State, failure.FromError(err))
			}
		})
	}
}

// resume finds the first half's objects. Without one of them, the specs would only wait for it.
func (c *check) resume(ctx context.Context) error {
	var gone error
	for _, group := range c.state.Groups {
		namespace, err := c.run.Namespace.Resume(ctx, c.state.Run, group.Namespace)
		if err != nil {
			return fmt.Errorf("what upgrade before left is not on %s: %w; use the cluster that it ran on", c.run.Info.Name, err)
		}
		bundle, err := namespace.Found(group.stubs())
		if err != nil {
			return err
		}
		app, _ := c.run.Track(bundle)
		c.sites = append(c.sites, site{namespace, app})
		for _, live := range group.stubs() {
			if err := namespace.Get(ctx, client.ObjectKey{Namespace: namespace.Name, Name: live.GetName()}, live); err != nil && !slices.Contains(passing, live.GetKind()) {
				gone = errors.Join(gone, fmt.Errorf("%s %s/%s was there before the upgrade: %w", live.GetKind(), namespace.Name, live.GetName(), err))
			}
			cluster.RegisterSecrets(live)
		}
	}
	c.note("Before the upgrade, " + c.state.Components.String())
	return gone
}

func (c *check) note(text string) { c.run.Spec.Notes = append(c.run.Spec.Notes, text) }

func (c *check) save(ctx context.Context) error {
	if c.red {
		return errors.New("a spec is red before the upgrade, so nothing stays and no state is written; fix that first")
	}
	c.state.Version, c.state.Run, c.state.Components = stateVersion, c.run.Info.Run, c.run.Info.Components
	err := c.eachWorkload(func(at site, o *Object) (err error) {
		*o, err = o.observe(ctx, at.namespace)
		return err
	})
	for _, site := range c.sites {
		err = errors.Join(err, site.namespace.Hold(ctx, time.Now().Add(heldFor)))
	}
	if err == nil {
		err = c.state.write(c.State)
	}
	if c.saved = err == nil; c.saved && !c.Rehearsed {
		c.note(fmt.Sprintf("The objects stay in the namespace %s. Upgrade KAOS, then run: upgrade after --state %s", c.sites[0].namespace.Name, c.State))
	}
	return err
}

// cleanUp removes what a red first half made, or what a green second half has checked. A baseline cannot be made again.
func (c *check) cleanUp(ctx ginkgo.SpecContext) (err error) {
	failed := c.red || ginkgo.CurrentSpecReport().Failed()
	if c.saved || c.run.Lost() || c.After && (failed || !c.usedUp) {
		return nil
	}
	for _, site := range c.sites {
		switch {
		case failed && c.run.Settings.Keep:
			err = errors.Join(err, site.namespace.Abandon(ctx))
		case site.namespace.Mark().Anchor == "":
			err = errors.Join(err, site.namespace.Close(ctx))
		default:
			err = errors.Join(err, removeOwn(ctx, site), site.namespace.Close(ctx))
		}
	}
	if c.After && err == nil {
		c.state.Ended = true
		return c.state.write(c.State)
	}
	return err
}

// removeOwn goes by the marks on the objects in a namespace that is not the run's, and not by the state file's names.
func removeOwn(ctx context.Context, at site) error {
	leftovers, err := at.namespace.Leftovers(ctx, at.namespace.Name)
	for _, leftover := range leftovers {
		if leftover.Run == at.namespace.Run && at.app != nil && slices.ContainsFunc(at.app.Names(), func(key string) bool { return at.app.Name(key) == leftover.Name }) {
			err = errors.Join(err, at.namespace.Remove(ctx, leftover))
		}
	}
	return err
}

// eachWorkload visits the objects of KAOS's kinds in every group.
func (c *check) eachWorkload(visit func(site, *Object) error) (err error) {
	for i, site := range c.sites {
		for j := range c.state.Groups[i].Objects {
			if o := &c.state.Groups[i].Objects[j]; site.namespace.Existing(o.Kind, o.Name).IsWorkload() {
				err = errors.Join(err, visit(site, o))
			}
		}
	}
	return err
}

func (c *check) relative(file string) string {
	file, _ = filepath.Abs(file) // it was found from the working folder
	if relative, err := filepath.Rel(filepath.Dir(c.State), file); err == nil {
		return relative
	}
	return file
}
