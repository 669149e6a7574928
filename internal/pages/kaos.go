package pages

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

// An Outcome is how a command ended.
type Outcome struct {
	Status int
	// Output has both of its streams.
	Output string
}

// apiServerBusy is how kubectl, which the CLI calls, says that the API server turned it away. Nothing has then reached an agent.
var apiServerBusy = regexp.MustCompile(`Error from server \((ServiceUnavailable|TooManyRequests)\)|the server is currently unable to handle the request|error upgrading connection`)

//go:embed kubectl.sh
var watchedKubectl []byte

// Kaos runs the kaos CLI, and again if the API server was busy. An argument $NAME stands for that variable of the setting.
func Kaos(ctx context.Context, setting Setting, args ...string) (outcome Outcome, err error) {
	watch, err := os.MkdirTemp(filepath.Dir(setting.Dir), "watch")
	if err != nil {
		return Outcome{}, err
	}
	defer os.RemoveAll(watch)
	if err := os.WriteFile(filepath.Join(watch, "kubectl"), watchedKubectl, 0o700); err != nil {
		return Outcome{}, err
	}
	retry.While(ctx, func() bool {
		outcome, err = runKaos(ctx, setting, watch, args)
		failedReads, _ := os.ReadFile(filepath.Join(watch, "failed-reads"))
		_ = os.Remove(filepath.Join(watch, "failed-reads"))
		return err == nil && (apiServerBusy.MatchString(outcome.Output) || outcome.Status != 0 && apiServerBusy.Match(failedReads))
	})
	return outcome, err
}

func runKaos(ctx context.Context, setting Setting, firstOnPath string, args []string) (Outcome, error) {
	cache, err := tools.Open(setting.Progress)
	if err != nil {
		return Outcome{}, err
	}
	folders, err := clusterPrograms(ctx, cache)
	if err != nil {
		return Outcome{}, err
	}
	args = slices.Clone(args)
	for _, variable := range setting.Env {
		name, value, _ := strings.Cut(variable, "=")
		if i := slices.Index(args, "$"+name); i >= 0 {
			args[i] = value
		}
	}
	dir := filepath.Dir(setting.Dir)
	log := filepath.Join(dir, "output")
	_ = os.Remove(log) // an earlier try's
	ctx, cancel := context.WithTimeout(ctx, setting.Limit)
	defer cancel()
	process, err := startKaos(ctx, cache, args, setting.environment([]string{firstOnPath}, folders), dir, log)
	if err != nil {
		return Outcome{}, err
	}
	defer process.Kill()
	select {
	case <-ctx.Done():
		return Outcome{}, fmt.Errorf("kaos %q has not ended: %w. Its output ends:\n%s", args, ctx.Err(), supervisor.Tail(log))
	case <-process.Done():
	}
	output, err := os.ReadFile(log)
	return Outcome{Status: process.ExitCode(), Output: string(output)}, err
}
