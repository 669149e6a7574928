package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/selection"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run/settings"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

var scenarioEnding = regexp.MustCompile(`(?i)((^|\.)scenario)?\.ya?ml$`)

// lockNameFor gives team.lock.yaml for team.scenario.yaml.
func lockNameFor(file string) string {
	stem := scenarioEnding.ReplaceAllString(filepath.Base(file), "")
	if file == "" || stem == "" {
		stem = "agents"
	}
	return stem + ".lock.yaml"
}

// checkUpdate refuses an --update that would write nothing.
func checkUpdate(r run.Request) error {
	listing, err := run.List(r)
	isLock := func(spec selection.Spec) bool { return spec.Text == spec.Container+" "+scenario.LockCase }
	switch {
	case err != nil:
		return err
	case !slices.ContainsFunc(listing.Specs, isLock):
		return run.BadInput(errors.New("--update writes locks, and no scenario has one; add lock: agents.lock.yaml"))
	case !slices.ContainsFunc(listing.Chosen(), isLock) && r.Select.Shard == "":
		return run.BadInput(errors.New("--update would write nothing, since the filters leave out every lock; --label-filter=lock chooses those"))
	}
	return nil
}

// writeFirstLock deploys a new scenario, since only its running agents can tell what they offer. It replaces no file.
func writeFirstLock(ctx context.Context, s settings.Settings, draft format.Packed, name string) (err error) {
	path := filepath.Join(filepath.Dir(draft.File), name)
	if _, err := os.Lstat(path); err == nil {
		fmt.Fprintf(os.Stderr, "%s is there already, and was left as it is; test --update renews a lock\n", path)
		return nil
	}
	// The reports of the user's last run stay.
	if s.Artifacts, err = os.MkdirTemp("", "kaos-acceptance-init-"); err != nil {
		return err
	}
	defer os.RemoveAll(s.Artifacts)

	var console bytes.Buffer
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "Starting the agents once, to write %s. The first time takes a minute or two.\n", path)
	}
	r := withScenarios(run.Request{Settings: s}, scenario.Options{
		Paths: []string{draft.File}, Packed: []format.Packed{draft}, Update: true, Repeat: 1, MinPass: 1,
	})
	r.Select.Labels = "lock"
	record, err := run.Do(ctx, r, &console)
	if err == nil && record.Green() {
		fmt.Fprintf(os.Stderr, "Wrote %s, with what each agent can do. Commit it with the scenario.\n", path)
		return nil
	}
	cause := record.Problem
	for _, spec := range record.Specs {
		if spec.Failure != nil && spec.Verdict.Red() {
			cause = spec.Failure.Message
		}
	}
	if cause == "" {
		cause = fmt.Sprint(err, "\n", &console)
	}
	return fmt.Errorf("the scenario is written, but not its lock: %s\nOnce that is mended, test --update writes %s", strings.TrimSpace(cause), path)
}
