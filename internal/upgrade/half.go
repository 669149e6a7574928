package upgrade

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"

	"github.com/kaos-acceptance/kaos-acceptance/internal/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/suite"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// heldFor is how long a sweep spares what the first half leaves.
const heldFor = 30 * 24 * time.Hour

// A Half is upgrade before or upgrade after. It travels to the run's process. Its paths are absolute.
type Half struct {
	After bool
	State string
	// Scenarios are the first half's. The second takes them from the state.
	Scenarios []string
}

// A check is a Half as it runs.
type check struct {
	Half
	state     State
	scenarios []*scenario.Scenario
	// sites has one for each of the state's groups.
	sites []site
	// red is true once a spec has failed, and saved once the state has been written.
	red, saved bool
	// changing is true once the second half has begun to use the objects up, so that it cannot be repeated.
	changing bool
	// sameImage is true once the report says that the runtime did not change.
	sameImage bool
}

type site struct {
	namespace *cluster.Namespace
	app       *deploy.App
}

// LoadScenarios reads those that are to stay across an upgrade.
func LoadScenarios(files []string) ([]*scenario.Scenario, error) {
	scenarios, err := scenario.LoadAll(files)
	for _, s := range scenarios {
		if s.Deployed() {
			err = errors.Join(err, fmt.Errorf("%s: an upgrade's scenario needs manifests; run one without them by test --live", s.Position("manifests")))
		}
	}
	return scenarios, err
}

// Register replaces the suite's specs by the half's. Its error is bad input.
func (h *Half) Register() (err error) {
	c := &check{Half: *h}
	if !h.After {
		err = checkFree(h.State)
	} else if c.state, err = ReadState(h.State); err == nil && c.state.Ended {
		err = fmt.Errorf("%s is the state of an upgrade that has been checked and removed; start again with upgrade before", h.State)
	} else if err == nil {
		for _, group := range c.state.Groups[1:] {
			c.Scenarios = append(c.Scenarios, group.scenarioFile(h.State))
		}
	}
	var loadErr error
	c.scenarios, loadErr = LoadScenarios(c.Scenarios)
	if err := errors.Join(err, loadErr); err != nil {
		return err
	}
	globals.Reset()
	ginkgo.Describe("Across an upgrade,", ginkgo.Ordered, ginkgo.ContinueOnFailure, ginkgo.Label("upgrade"), c.specs)
	return nil
}

func (c *check) specs() {
	namespaces := make([]string, len(c.scenarios))
	ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
		ginkgo.DeferCleanup(c.cleanUp, ginkgo.NodeTimeout(timeouts.Ready))
		if err := map[bool]func(context.Context) error{false: c.deploy, true: c.resume}[c.After](ctx); err != nil {
			suite.FailAt(c.State, "", failure.FromError(err))
		}
		for i, site := range c.sites[1:] {
			namespaces[i] = site.namespace.Name
		}
	})
	ginkgo.JustAfterEach(func() { c.red = c.red || ginkgo.CurrentSpecReport().Failed() })

	c.objectSpecs()
	c.behaviourSpecs()
	for i, s := range c.scenarios {
		ginkgo.Describe(s.Name, s.Labels(), func() { s.RegisterCases(&namespaces[i], scenario.Options{Repeat: 1, MinPass: 1}) })
	}
	if c.After {
		c.changeSpecs()
	} else {
		ginkgo.It("what runs is recorded in the state file", func(ctx ginkgo.SpecContext) {
			if err := c.save(ctx); err != nil {
				suite.FailAt(c.State, "", failure.FromError(err))
			}
		})
	}
}

// resume finds the first half's objects. Until it has found them all, nothing will be removed.
func (c *check) resume(ctx context.Context) error {
	run := suite.Session()
	var sites []site
	for _, group := range c.state.Groups {
		namespace, err := run.Namespace.Resume(ctx, c.state.Run, group.Namespace)
		if err != nil {
			return fmt.Errorf("what upgrade before left is not on %s: %w; use the cluster that it ran on", run.Info.Name, err)
		}
		bundle, err := namespace.Found(group.stubs())
		if err != nil {
			return err
		}
		app, _ := run.Track(bundle)
		sites = append(sites, site{namespace, app})
	}
	c.sites = sites
	run.Spec.Notes = append(run.Spec.Notes, "Before the upgrade, "+c.state.Components.String())
	return nil
}

func (c *check) save(ctx context.Context) error {
	if c.red {
		return errors.New("a spec is red before the upgrade, so nothing stays and no state is written; fix that first")
	}
	run := suite.Session()
	c.state.Version, c.state.Run, c.state.Components = stateVersion, run.Info.Run, run.Info.Components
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
	if c.saved = err == nil; c.saved {
		run.Spec.Notes = append(run.Spec.Notes, fmt.Sprintf("The objects stay in the namespace %s. Upgrade KAOS, then run: upgrade after --state %s", c.sites[0].namespace.Name, c.State))
	}
	return err
}

// cleanUp removes everything, unless the first half has just recorded it or E2E_KEEP asks for it.
func (c *check) cleanUp(ctx ginkgo.SpecContext) (err error) {
	run := suite.Session()
	failed := c.red || ginkgo.CurrentSpecReport().Failed()
	interrupted := c.After && !c.changing && !ginkgo.CurrentSpecReport().State.Is(finished)
	if c.saved || c.sites == nil || run.Lost() || interrupted {
		return nil
	}
	for _, site := range c.sites {
		switch {
		case failed && run.Settings.Keep:
			err = errors.Join(err, site.namespace.Abandon(ctx))
		case site.namespace.Mark().Anchor == "":
			err = errors.Join(err, site.namespace.Close(ctx))
		default:
			err = errors.Join(err, removeOwn(ctx, site), site.namespace.Close(ctx))
		}
	}
	if c.After && err == nil && (c.changing || !failed || !run.Settings.Keep) {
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
	if relative, err := filepath.Rel(filepath.Dir(c.State), file); err == nil {
		return relative
	}
	return file
}
