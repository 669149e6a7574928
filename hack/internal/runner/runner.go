// Package runner runs the compiled suite, for commands that run it many times.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
)

// A Suite is the ginkgo command and a compiled suite.
type Suite struct{ ginkgo, binary string }

// Find returns the suite that is packaged beside this program, or compiles the checkout's into dir.
func Find(ctx context.Context, dir string) (Suite, error) {
	self, err := os.Executable()
	packaged := Suite{filepath.Join(filepath.Dir(self), "ginkgo"), filepath.Join(filepath.Dir(self), "acceptance.test")}
	if _, missing := os.Stat(packaged.binary); err == nil && missing == nil {
		return packaged, nil
	}
	goCommand := func(args ...string) ([]byte, error) {
		cmd := exec.Command("go", args...)
		cmd.Dir = checkout.Root()
		return supervisor.Output(ctx, cmd)
	}
	binary := filepath.Join(dir, "acceptance.test")
	_, compileErr := goCommand("test", "-c", "-ldflags=-w -s", "-o", binary, "./acceptance")
	ginkgo, err := goCommand("tool", "-n", "ginkgo")
	return Suite{strings.TrimSpace(string(ginkgo)), binary}, errors.Join(compileErr, err)
}

// On gives the variables that point a run at a sandbox that is up.
func On(s *sandbox.Sandbox) []string {
	return []string{
		"E2E_TARGET=cluster", "KUBECONFIG=" + s.Kubeconfig, "GATEWAY_URL=" + s.GatewayURL, "OPERATOR_MANAGED_EXTERNALLY=1",
		"E2E_CONTEXT=", "E2E_NAMESPACE=", "E2E_GATEWAY_HOST=", "E2E_GATEWAY_TOKEN_FILE=",
	}
}

// Run runs the suite with its artifacts and its console output in dir. A red run is no error.
func (s Suite) Run(ctx context.Context, dir string, env []string, flags ...string) (report.Run, error) {
	result, console := filepath.Join(dir, "run.json"), filepath.Join(dir, "console.log")
	if err := errors.Join(report.WriteFile(console, nil), os.RemoveAll(result)); err != nil {
		return report.Run{}, err
	}
	cmd := exec.Command(s.ginkgo, slices.Concat([]string{"--no-color"}, flags, []string{s.binary})...)
	cmd.Env = slices.Concat(os.Environ(), env, []string{"E2E_WORKDIR=" + checkout.Root(), "E2E_ARTIFACTS=" + dir, "GITHUB_STEP_SUMMARY="})
	process, err := supervisor.StartLogged(cmd, console)
	if err != nil {
		return report.Run{}, err
	}
	select {
	case <-ctx.Done():
		process.Kill()
		return report.Run{}, context.Cause(ctx)
	case <-process.Done():
	}
	run, err := report.Read(result)
	if err != nil {
		return run, fmt.Errorf("the suite left no result:\n%s", supervisor.Tail(console))
	}
	return run, nil
}
