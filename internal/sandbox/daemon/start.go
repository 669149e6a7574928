package daemon

import (
	"context"
	"io"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/target"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// Start starts the sandbox that the settings describe, with their chart installed.
func Start(ctx context.Context, s settings.Settings, out io.Writer, change func(*sandbox.Options)) (*sandbox.Sandbox, error) {
	running, err := startBare(ctx, s, out, change)
	if err != nil || !s.NamesChart() {
		return running, err
	}
	if err := target.NewRelease(s, Target(running).Access, running.ChartValues, out).Install(ctx); err != nil {
		running.Stop()
		return nil, err
	}
	return running, nil
}

func startBare(ctx context.Context, s settings.Settings, out io.Writer, change func(*sandbox.Options)) (*sandbox.Sandbox, error) {
	options := target.SandboxOptions(s, out)
	if change != nil {
		change(&options)
	}
	return sandbox.Start(ctx, options)
}

// Target is how a run reaches a sandbox.
func Target(running *sandbox.Sandbox) *target.Info {
	return &target.Info{Access: target.Access{Kubeconfig: running.Kubeconfig}, Gateway: gateway.Config{URL: running.GatewayURL}}
}

// StartedWith adds the settings that only Start obeys to those of the sandbox itself.
func StartedWith(s settings.Settings, noOperator bool) map[string]string {
	given := target.SandboxOptions(s, nil).Fingerprints()
	for name, source := range map[string]string{"E2E_CHART": s.Chart, "HELM_VALUES_FILE": s.HelmValues} {
		if source != "" {
			given[name] = redact.Text(source) + " (" + tools.Digest(source) + ")"
		}
	}
	if noOperator {
		given["--no-operator"] = "set"
	}
	return given
}
