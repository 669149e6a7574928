package scenario

import (
	"context"
	"errors"
	"io"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// A Keeper keeps scenarios deployed between runs, for test --watch, chat and mutants.
type Keeper struct {
	*session.Session
	Options
	sets map[string]*set
	// code has, for a file, the digest of its mapped commands' sources. A change to it deploys all anew.
	code map[string]string
}

// A set is one file's deployment.
type set struct {
	namespace *cluster.Namespace
	remove    func(context.Context) error
	// bundle is nil unless all of it runs.
	bundle *cluster.Bundle
	images string
}

// NewKeeper starts nothing.
func NewKeeper(input session.Input, options Options, out io.Writer) *Keeper {
	return &Keeper{Session: session.New(input, out), Options: options, sets: map[string]*set{}, code: map[string]string{}}
}

// Open starts or finds the target.
func (s *Keeper) Open(ctx context.Context) error {
	if err := s.Session.Open(ctx, nil); err != nil {
		return err
	}
	return s.Join(ctx, s.Info, 1)
}

// Close removes all that the keeper made.
func (s *Keeper) Close(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Settings.Limits().Ready)
	defer cancel()
	for _, deployed := range s.sets {
		err = errors.Join(err, deployed.remove(ctx))
	}
	return errors.Join(err, s.Leave(ctx), s.Session.Close(ctx))
}

// Deploy applies what has changed since the file's last deployment, and names it.
func (s *Keeper) Deploy(ctx context.Context, scenario *format.Scenario) (running *runner.Runner, changed []string, err error) {
	if scenario.Deployed() {
		return &runner.Runner{Layout: proxy.Lay(scenario, s.Namespace.Name, s.Live), Namespace: s.Namespace, Deployer: s.Deployer, Sandbox: s.Info.Sandbox}, nil, nil
	} else if err := s.Info.Platform().Prepare(ctx, Labels(scenario), s.Console); err != nil {
		return nil, nil, err
	}
	last := s.sets[scenario.File()]
	if last == nil {
		last = &set{}
		if last.namespace, last.remove, err = s.ExtraNamespace(ctx); err != nil {
			return nil, nil, err
		}
		s.sets[scenario.File()] = last
	}
	layout, bundle, err := s.Prepare(ctx, s.Session, scenario, last.namespace)
	if err != nil {
		return nil, nil, err
	}
	images := format.JSON(scenario.Images) + s.code[scenario.File()]
	changed, inPlace := last.changes(bundle, images)
	if !inPlace {
		if err := s.Forget(ctx, scenario); err != nil {
			return nil, nil, err
		}
		return s.Deploy(ctx, scenario)
	}
	old := last.bundle
	last.bundle, last.images = nil, images
	for _, key := range changed {
		if old != nil && old.Has(key) {
			err = errors.Join(err, removeWithPods(ctx, old, key))
		}
	}
	app := s.Adopt(bundle)
	if err == nil {
		err = Start(ctx, s.Session, app, slices.DeleteFunc(slices.Clone(changed), func(key string) bool { return !bundle.Has(key) }))
	}
	if err == nil && old != nil {
		err = awaitCallers(ctx, app, layout, changed)
	}
	if err == nil {
		last.bundle = bundle
	}
	return &runner.Runner{Layout: layout, Namespace: last.namespace, Deployer: s.Deployer, Sandbox: s.Info.Sandbox}, changed, err
}

// Forget removes a file's deployment, so that its next one is new.
func (s *Keeper) Forget(ctx context.Context, scenario *format.Scenario) error {
	last := s.sets[scenario.File()]
	if last == nil {
		return nil
	}
	delete(s.sets, scenario.File())
	return last.remove(ctx)
}

// awaitCallers waits for the agents whose peer was replaced. The operator may have rolled them out without it, and then with it again.
func awaitCallers(ctx context.Context, app *deploy.App, layout *proxy.Layout, changed []string) error {
	isChanged := func(peer string) bool { return slices.Contains(changed, cluster.Key(cluster.Agent, peer)) }
	for _, agent := range layout.Copy.All(cluster.Agent) {
		if !slices.ContainsFunc(agent.Peers(), isChanged) {
			continue
		}
		if err := app.AwaitSettled(ctx, agent.Key()); err != nil {
			return err
		}
	}
	return nil
}

// changes lists what differs. Only KAOS's own objects are replaced in place, since any pod may have read another.
func (last *set) changes(bundle *cluster.Bundle, images string) (keys []string, inPlace bool) {
	if last.bundle == nil {
		return bundle.Names(), last.images == ""
	}
	inPlace = images == last.images
	for _, b := range []*cluster.Bundle{bundle, last.bundle} {
		for _, key := range b.Names() {
			if !slices.Contains(keys, key) && (!bundle.Has(key) || !last.bundle.Has(key) || format.JSON(bundle.Render(key)) != format.JSON(last.bundle.Render(key))) {
				keys, inPlace = append(keys, key), inPlace && b.Ref(key).IsWorkload()
			}
		}
	}
	return keys, inPlace
}

// removeWithPods leaves no old pod that could answer for the new object.
func removeWithPods(ctx context.Context, bundle *cluster.Bundle, key string) error {
	ctx, cancel := context.WithTimeout(ctx, bundle.Namespace.Limits.Ready)
	defer cancel()
	ref := bundle.Ref(key)
	if err := bundle.Namespace.Delete(ctx, bundle.Render(key), client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
		return err
	}
	return cluster.Until(ctx, func(ctx context.Context) error {
		children, err := ref.Children(ctx)
		pods, _ := ref.Pods(ctx)
		if _, gone := ref.Object(ctx); err == nil && (len(children)+len(pods) > 0 || !apierrors.IsNotFound(gone)) {
			err = errors.Join(ref.KillPods(ctx), errors.New("the old "+ref.String()+" does not go"))
		}
		return err
	})
}
