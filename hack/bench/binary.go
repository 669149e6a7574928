package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
)

// A binary is the path of the kaos-acceptance that is measured, which may be another release's.
type binary string

// on gives the variables that point a run at a sandbox that is up.
func on(s *sandbox.Sandbox) []string {
	return []string{
		"E2E_TARGET=cluster", "KUBECONFIG=" + s.Kubeconfig, "GATEWAY_URL=" + s.GatewayURL, "OPERATOR_MANAGED_EXTERNALLY=1",
		"E2E_CONTEXT=", "E2E_NAMESPACE=", "E2E_GATEWAY_HOST=", "E2E_GATEWAY_TOKEN_FILE=",
	}
}

func (s binary) command(dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(string(s), args...)
	cmd.Env = slices.Concat(os.Environ(), env, []string{"E2E_WORKDIR=" + checkout.Root(), "E2E_ARTIFACTS=" + dir, "GITHUB_STEP_SUMMARY="})
	return cmd
}

// run runs the specs with their artifacts and the console's output in dir. A red run is no error.
// The flags are those of "run", unless they begin with another command.
func (s binary) run(ctx context.Context, dir string, env []string, flags ...string) (report.Run, error) {
	result, console := filepath.Join(dir, "run.json"), filepath.Join(dir, "console.log")
	if err := errors.Join(textfile.Write(console, nil), os.RemoveAll(result)); err != nil {
		return report.Run{}, err
	}
	if len(flags) == 0 || strings.HasPrefix(flags[0], "-") {
		flags = append([]string{"run"}, flags...)
	}
	process, err := supervisor.StartLogged(s.command(dir, env, flags...), console)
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
