package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// A Platform is what KAOS runs on: a cluster, a sandbox that is up, or one that the run starts.
type Platform interface {
	// Open makes the platform reachable, and sets the target's Access.
	Open(ctx context.Context, t *Target) error
	// Describe adds what the platform knows of itself, and refuses the settings that it cannot obey.
	Describe(t *Target) error
	// Prepare fetches what specs with these labels will need.
	Prepare(ctx context.Context, labels []string, progress io.Writer) error
	Close()

	// Local is true where pods start without pulling an image.
	Local() bool
	// Failure names a part that has died, or is nil.
	Failure() error
	Warnings() []string
	OperatorLog(ctx context.Context, c *cluster.Client) (string, error)
}

// An Injector is a Platform that can break itself on purpose, for the objects of one run.
type Injector interface {
	Inject(ctx context.Context, run, defect string) error
	Withdraw(ctx context.Context, run string) (triggers int, err error)
}

// Platform gives the platform of a target that is already open.
func (i Info) Platform() Platform {
	if i.Sandbox != nil {
		return runningSandbox{Description: i.Sandbox}
	}
	return anyCluster{}
}

type anyCluster struct{}

func (anyCluster) Open(context.Context, *Target) error { return nil }
func (anyCluster) Close()                              {}
func (anyCluster) Local() bool                         { return false }
func (anyCluster) Failure() error                      { return nil }
func (anyCluster) Warnings() []string                  { return nil }

func (anyCluster) Prepare(context.Context, []string, io.Writer) error { return nil }

func (anyCluster) Describe(t *Target) error {
	given := SandboxOptions(t.settings, nil).Fingerprints()
	delete(given, "E2E_KAOS")      // here it chooses the chart, and that the images
	delete(given, "E2E_ISOLATION") // a cluster obeys one kind
	if t.settings.Defect != "" {
		given["E2E_DEFECT"] = ""
	}
	if len(given) > 0 {
		return fmt.Errorf("only the sandbox obeys %v; unset that for a cluster", slices.Sorted(maps.Keys(given)))
	}
	return t.settings.Isolation.CheckOnCluster()
}

type runningSandbox struct{ *sandbox.Description }

func (runningSandbox) Open(context.Context, *Target) error { return nil }
func (runningSandbox) Close()                              {}
func (runningSandbox) Local() bool                         { return true }

func (runningSandbox) Prepare(ctx context.Context, labels []string, progress io.Writer) error {
	return sandbox.InstallExtras(ctx, labels, progress)
}

func (s runningSandbox) Describe(t *Target) error {
	t.Components, t.chartValues = slices.Clone(s.Components), s.ChartValues
	t.Gateway.SecretPath = true
	maps.Copy(t.Missing, s.Limits)
	return CheckSandbox(s.Settings, SandboxOptions(t.settings, nil).Fingerprints())
}

// CheckSandbox refuses settings that a sandbox which is up was not started with.
func CheckSandbox(startedWith, wanted map[string]string) (problems error) {
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if wanted[name] != startedWith[name] {
			problems = errors.Join(problems, fmt.Errorf("%s is %s, but the sandbox that is up was started with %s; run sandbox down, then sandbox up with this setting",
				name, wanted[name], cmp.Or(startedWith[name], "none")))
		}
	}
	return problems
}

func (s runningSandbox) OperatorLog(ctx context.Context, c *cluster.Client) (string, error) {
	if _, builtIn := s.Components.Find(component.Operator); builtIn {
		return s.StandInLog(operatorLogLines)
	}
	return anyCluster{}.OperatorLog(ctx, c)
}

type ownSandbox struct {
	runningSandbox
	stop func()
}

func (s *ownSandbox) Open(ctx context.Context, t *Target) (err error) {
	t.Name, s.stop = "the sandbox", func() {}
	if t.Embedded, err = sandbox.Start(ctx, SandboxOptions(t.settings, t.out)); err == nil {
		s.Description, s.stop = &t.Embedded.Description, t.Embedded.Stop
		t.Access, t.Gateway = Access{Kubeconfig: t.Embedded.Kubeconfig}, gateway.Config{URL: t.Embedded.GatewayURL}
	}
	return err
}

func (s *ownSandbox) Close() { s.stop() }
