// Package session is one process's part in a run: its target, namespace, clients and cleanups.
// A process has one session, since Ginkgo has one tree of specs. Time limits travel with it and its clients.
package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/Masterminds/semver/v3"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report/verdict"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/deploy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// A Session lasts as long as its process. It knows nothing of Ginkgo.
type Session struct {
	Input
	Console io.Writer

	// Target is set in the first process alone, which opens and closes it for all.
	Target *target.Target
	// Triggers is how often the injected defect changed something. Close sets it.
	Triggers int

	Info      target.Info
	Namespace *cluster.Namespace
	*deploy.Deployer
	// Ports are for the commands that specs run.
	Ports ports.Pool
	// Spec is what is known so far of the running spec.
	Spec verdict.Result
	// Node ends once the running part of the spec has been told to stop.
	Node context.Context

	apps    []*deploy.App // those not yet cleaned up
	kept    []*deploy.App // those that E2E_KEEP holds
	keeping bool
	retries int // the process's count as the running spec began

	// alive ends, with the reason as its cause, when the run cannot go on.
	alive context.Context
	// GiveUp ends the run with a reason.
	GiveUp context.CancelCauseFunc
}

// New makes a session that has no target yet.
func New(input Input, console io.Writer) *Session {
	s := &Session{Input: input, Console: console, Node: context.Background()}
	s.alive, s.GiveUp = context.WithCancelCause(context.Background())
	return s
}

// Open starts or finds the target, readies it for specs with these labels, and injects the run's defect.
func (s *Session) Open(ctx context.Context, labels []string) (err error) {
	s.Target, err = target.Open(ctx, s.Settings, s.Console)
	if s.Info, s.Namespace = s.Target.Info, s.Target.Namespace; err != nil {
		return err
	}
	fmt.Fprintf(s.Console, "Target: %s; %s\n", s.Info.Description(), s.Info.Components)
	s.Info.CommonNamespace = s.commonNamespace(ctx)
	s.printWarnings()
	if err := s.Info.Platform().Prepare(ctx, labels, s.Console); err != nil {
		return err
	}
	if injector, can := s.Info.Platform().(target.Injector); can && s.Settings.Defect != "" {
		fmt.Fprintf(s.Console, "Injected defect: %s\n", s.Settings.Defect)
		return injector.Inject(ctx, s.Info.Run, s.Settings.Defect)
	}
	return nil
}

// printWarnings prints each of the platform's once, as it comes, until the run ends.
func (s *Session) printWarnings() {
	platform, printed := s.Info.Platform(), map[string]bool{}
	printNew := func(context.Context) {
		for _, warning := range platform.Warnings() {
			if !printed[warning] {
				printed[warning] = true
				fmt.Fprintln(s.Console, "WARNING:", warning)
			}
		}
	}
	printNew(s.alive)
	go wait.UntilWithContext(s.alive, printNew, timeouts.Poll)
}

// commonNamespace is where all processes share the common fixtures, or "" if each needs its own.
func (s *Session) commonNamespace(ctx context.Context) string {
	agent, _ := s.Info.Components.Find(component.Agent)
	// An older runtime has one MCP connection for all its runs, which the first of them to end closes.
	if s.Namespace == nil || s.Settings.OwnFixtures || agent.Release() != nil && agent.Release().LessThan(semver.MustParse("0.8")) {
		return ""
	}
	var policies networkingv1.NetworkPolicyList
	if _ = s.Namespace.List(ctx, &policies, client.InNamespace(s.Namespace.Name)); len(policies.Items) > 0 && s.Settings.Namespace == "" {
		return "" // the cluster walls off each new namespace
	}
	return s.Namespace.Name
}

// Join connects a process to the target that the first one opened.
func (s *Session) Join(ctx context.Context, info target.Info, process int) (err error) {
	s.Info = info
	way, err := gateway.New(info.Gateway, info.Limits)
	if err != nil {
		return err
	}
	if s.Namespace == nil {
		client, err := info.Access.Connect(info.Limits)
		if err != nil {
			return err
		}
		client.Overlay = s.Overlay
		if s.Settings.Visit != "" {
			s.Namespace = client.Visit(s.Settings.Namespace)
		} else if s.Namespace, err = client.OpenNamespace(ctx, info.Run, strconv.Itoa(process), s.Settings.Namespace); err != nil {
			return err
		}
	}
	if s.Deployer, err = deploy.New(s.Namespace, info.CommonNamespace, way); err != nil {
		return err
	}
	s.Remote = !info.Platform().Local()
	go func() {
		if lost := info.Watch(s.alive, s.Namespace.Config.Host); errors.Is(lost, target.ErrGatewayLost) {
			s.GiveUp(lost)
		} else if lost != nil {
			s.GiveUp(lostError{lost})
		}
	}()
	go func() { // so that expired credentials also end a spec that is waiting
		for s.Ended() == nil {
			time.Sleep(timeouts.Poll)
		}
	}()
	return nil
}

// lostError says that the target is out of reach, so that nothing can be cleaned up.
type lostError struct{ error }

// Lost is true once the target is out of reach.
func (s *Session) Lost() bool { return errors.As(s.Ended(), &lostError{}) }

// Ended gives the reason why the run cannot go on, or nil. It gives up if it finds that credentials have expired.
func (s *Session) Ended() error {
	switch {
	case s.Deployer == nil:
	case s.Namespace.Expired():
		s.GiveUp(lostError{errors.New("the API server now answers 401 Unauthorized, so the kubeconfig's credentials have expired; log in again, and run sweep for what this run left")})
	case s.Gateway.Expired() != nil:
		s.GiveUp(s.Gateway.Expired())
	}
	return context.Cause(s.alive)
}

// Bound gives a spec, or one part of a long one, a context that ends with the run, at an interrupt,
// and at a limit that no wait of a spec reaches.
func (s *Session) Bound() (context.Context, context.CancelFunc) {
	return s.BoundBy(s.Info.Limits.Model)
}

// BoundBy is Bound for work that may take that long beside its waits for pods.
func (s *Session) BoundBy(work time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(s.Node, work+3*s.Info.Limits.Ready)
	stop := context.AfterFunc(s.alive, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// Rules are what this run's specs are judged by.
func (s *Session) Rules() verdict.Rules {
	return verdict.Rules{Known: s.Known, Components: s.Info.Components, Required: s.Settings.Required}
}

// Leave removes what this process created. The first process has the common fixtures, so it leaves last.
func (s *Session) Leave(ctx context.Context) error {
	first := s.Target != nil
	switch {
	case s.Namespace == nil || s.Lost() || s.Settings.Visit != "":
		return nil
	case s.keeping || first && s.Settings.Keep && s.Info.CommonNamespace != "" && s.anyEvidence():
		return s.Namespace.Abandon(ctx)
	case s.Deployer == nil:
		return s.Namespace.Close(ctx)
	case s.Common.ForAllProcesses && !first:
		return errors.Join(s.Shared.Remove(ctx), s.Namespace.Close(ctx))
	}
	return errors.Join(s.Shared.Remove(ctx), s.Common.Remove(ctx), s.Namespace.Close(ctx))
}

// Close undoes Open.
func (s *Session) Close(ctx context.Context) (err error) {
	if s.Target == nil {
		return nil
	}
	if injector, can := s.Info.Platform().(target.Injector); can && s.Settings.Defect != "" && !s.Lost() {
		s.Triggers, err = injector.Withdraw(ctx, s.Info.Run)
	}
	s.GiveUp(errors.New("the run has ended"))
	return errors.Join(err, s.Target.Close(ctx))
}
