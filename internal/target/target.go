// Package target starts or finds the system under test, and checks it before any spec runs.
package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/capability"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/overlay"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Info is what every process of a run needs to know. It travels as JSON.
type Info struct {
	Run string
	// Name says what the target is, for people.
	Name    string
	Access  Access
	Gateway gateway.Config
	// Forwarded is true if the gateway's URL is a port-forward of the first process.
	Forwarded  bool
	Components component.List
	Missing    capability.Missing
	Limits     timeouts.Limits
	// CommonNamespace is the namespace of the fixtures that all processes use. With "" each has its own.
	CommonNamespace string
	// OperatorHosts are those outside a pod's namespace that the operator's own variables name, as HOST or HOST:PORT.
	OperatorHosts []string
	// OperatorPolicies are those that the operator gives each workload.
	OperatorPolicies cluster.OperatorPolicies
	// Sandbox is nil on any other cluster.
	Sandbox *sandbox.Description
}

// Description names the target, and a sandbox's kind of isolation.
func (i Info) Description() string {
	if i.Sandbox == nil || i.Sandbox.Isolation == "" {
		return i.Name
	}
	return fmt.Sprintf("%s (isolation: %s)", i.Name, i.Sandbox.Isolation)
}

// Access picks a kubeconfig and a context. Empty fields follow kubectl's rules.
type Access struct{ Kubeconfig, Context string }

// Loader reads the kubeconfig.
func (a Access) Loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = a.Kubeconfig
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: a.Context})
}

// Connect builds a client, and pins the context so that a later switch cannot move the run.
func (a *Access) Connect(limits timeouts.Limits) (*cluster.Client, error) {
	loader := a.Loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no kubeconfig was found; set KUBECONFIG, or use E2E_TARGET=sandbox")
	} else if err != nil {
		return nil, fmt.Errorf("the kubeconfig cannot be used: %w; check KUBECONFIG and E2E_CONTEXT", err)
	}
	if raw, err := loader.RawConfig(); err == nil && a.Context == "" {
		a.Context = raw.CurrentContext
	}
	redact.Add(config.BearerToken)
	redact.Add(config.Password)
	redact.Add(string(config.KeyData))
	config.QPS, config.Timeout, config.WarningHandler = -1, limits.Call, rest.NoWarnings{}
	return cluster.Connect(config, limits)
}

// WriteKubeconfig writes one that has only this context, so that its user can reach no other cluster.
func (a Access) WriteKubeconfig(path, namespace string) error {
	config, err := a.Loader().RawConfig()
	if err != nil {
		return err
	}
	config.CurrentContext = a.Context
	if err := clientcmdapi.MinifyConfig(&config); err != nil {
		return err
	}
	config.Contexts[config.CurrentContext].Namespace = namespace
	return clientcmd.WriteToFile(config, path)
}

// A Target is a checked system under test, with whatever was started to reach it.
type Target struct {
	Info
	// Namespace belongs to the run's first process.
	Namespace *cluster.Namespace
	// Embedded is the sandbox that Open started, or nil.
	Embedded *sandbox.Sandbox

	settings settings.Settings
	out      io.Writer
	client   *cluster.Client
	closers  []func(context.Context) error
	// chartValues attach a chart to the platform's gateway.
	chartValues []string
}

// Open starts or connects, installs the operator if that is asked for, and runs the preflight.
// It returns a Target even with an error. Close it either way.
func Open(ctx context.Context, s settings.Settings, out io.Writer) (*Target, error) {
	t := &Target{settings: s, out: out, Info: Info{
		Run:     cluster.NewRunID(),
		Access:  Access{Kubeconfig: s.Kubeconfig, Context: s.Context},
		Gateway: s.Gateway,
		Missing: capability.Missing{},
		Limits:  s.Limits(),
	}}
	var platform Platform = &ownSandbox{}
	if s.Cluster {
		platform = anyCluster{}
	}
	err := platform.Open(ctx, t)
	t.closers = append(t.closers, func(context.Context) error {
		platform.Close()
		return nil
	})
	if err == nil {
		if err = t.prepare(ctx); err != nil {
			err = cmp.Or(t.Platform().Failure(), err)
		}
	}
	return t, err
}

// Close undoes what Open did, other than the Namespace.
func (t *Target) Close(ctx context.Context) (err error) {
	for _, closer := range slices.Backward(t.closers) {
		err = errors.Join(err, closer(ctx))
	}
	t.closers = nil
	return err
}

// SandboxOptions are the options that the settings ask for.
func SandboxOptions(s settings.Settings, progress io.Writer) sandbox.Options {
	return sandbox.Options{
		KAOS: s.KAOS, AgentPackage: s.AgentPackage, Operator: s.Operator, PythonString: s.PythonString,
		ImageMap: s.ImageMap, OllamaModels: s.OllamaModels, NoOperator: s.NamesChart(), Progress: progress,
		Isolation: s.Isolation, TimeoutScale: s.TimeoutScale,
	}
}

// Check refuses the settings that no sandbox could obey.
func Check(s settings.Settings) error {
	err := errors.Join(SandboxOptions(s, nil).Check(), yamlfile.CheckAliasesIn(s.HelmValues))
	if !s.Cluster {
		err = errors.Join(err, checkOperatorRunsOn(runtime.GOOS, s))
	}
	if _, unknown := sandbox.FindDefect(s.Defect); s.Defect != "" && unknown != nil {
		return errors.Join(err, fmt.Errorf("E2E_DEFECT: %w", unknown))
	}
	return err
}

// checkOperatorRunsOn refuses an operator's image where the sandbox could not run its program.
func checkOperatorRunsOn(system string, s settings.Settings) error {
	if fromImage := s.KAOS != "" && s.Operator == "" || s.Operator != "" && !filepath.IsAbs(s.Operator); fromImage && system != "linux" {
		return errors.New("the operator's image has a program for Linux alone; build KAOS's operator on this machine (go build, in its folder) and name that in --operator, or use KIND")
	}
	return nil
}

// JudgeDefect gives the fate of the defect that the settings inject, or nil.
func JudgeDefect(s settings.Settings, run report.Run, triggers int) *report.Defect {
	defect, err := sandbox.FindDefect(s.Defect)
	if err != nil {
		return nil
	}
	return run.Judge(defect.Name, regexp.MustCompile(defect.About), triggers)
}

func (t *Target) prepare(ctx context.Context) (err error) {
	if t.client, err = t.Access.Connect(t.Limits); err != nil {
		return err
	}
	if t.client.Overlay, err = overlay.Load(t.settings.Overlay); err != nil {
		return err
	}
	t.Name = cmp.Or(t.Name, fmt.Sprintf("context %s at %s", cmp.Or(t.Access.Context, "in-cluster"), t.client.Config.Host))
	budget := preflightBudget{left: t.Limits.Preflight}
	if err := budget.spend(ctx, t.checkAccess); err != nil {
		return fmt.Errorf("preflight of %s: %w", t.Name, err)
	}
	fresh := false
	if t.mayInstall() {
		if fresh, err = t.ensureOperator(ctx); err != nil {
			return fmt.Errorf("installing the operator on %s: %w", t.Name, err)
		}
	}
	if reloader, can := t.Platform().(reloader); can {
		if err := reloader.reload(ctx, t); err != nil {
			return fmt.Errorf("reloading what has changed on %s: %w", t.Name, err)
		}
	}
	if fresh {
		budget.left = t.Limits.Ready // a new Gateway's proxy has yet to be pulled and started
	} else if operator, err := FindOperator(ctx, t.client); err != nil || operator != nil && operator.Status.ReadyReplicas > 0 {
		budget.leader = t.Limits.Leader
	}
	if err := t.checkKAOS(ctx, &budget); err != nil {
		return fmt.Errorf("preflight of %s: %w", t.Name, err)
	}
	t.detectChart(ctx)
	if !fresh {
		return t.checkRelease(ctx)
	}
	return nil
}
