package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/spf13/cobra"

	"github.com/kaos-acceptance/kaos-acceptance/internal/releases"
	"github.com/kaos-acceptance/kaos-acceptance/internal/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
	"github.com/kaos-acceptance/kaos-acceptance/support/report"
	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/settings"
)

// A releaseSurvey is the content of releases.json.
type releaseSurvey struct {
	Releases []releases.Release `json:"releases"`
	// Subject changes with the suite, its settings and its flags. A survey resumes only on its own.
	Subject string `json:"subject"`
}

func releasesCommand() *cobra.Command {
	var within string
	cmd := &cobra.Command{
		Use: "releases", Short: "Run the specs on each published agent runtime",
		Long: "Runs the specs on each published agent runtime, and writes releases.json and releases.md. Started again, it goes on where it stopped.",
	}
	cmd.Flags().StringVar(&within, "versions", "*", "only the releases in a `RANGE`, such as \">=0.7.0 <0.9.0\"")
	return withGinkgoFlags(cmd, func(cmd *cobra.Command, line *commandLine, err error) error {
		constraint, rangeErr := semver.NewConstraint(within)
		if rangeErr != nil {
			err = errors.Join(err, fmt.Errorf(`--versions %q is no range; write one like ">=0.4.0 <0.9.0"`, within))
		}
		p, err := openPublished(cmd.Context(), line, err)
		if err != nil {
			return err
		}
		versions := slices.DeleteFunc(slices.Clone(p.versions), func(version string) bool {
			parsed, err := semver.NewVersion(version)
			return err != nil || !constraint.Check(parsed)
		})
		if len(versions) == 0 {
			return badInput(fmt.Errorf("no release is in %q; they are %s", within, strings.Join(p.versions, ", ")))
		}
		return p.survey(cmd.Context(), versions)
	})
}

// published runs the user's choice of specs on published runtimes.
type published struct {
	settings settings.Settings
	versions []string
	flags    []string
}

func openPublished(ctx context.Context, line *commandLine, flagErr error) (p published, err error) {
	c, err := choose(line, narrowing{}, errors.Join(flagErr, line.noArguments(), errors.Join(vet(line)...)))
	if err == nil {
		err = sandbox.Options{AgentPackage: tools.Runtime, ImageMap: c.Settings.ImageMap}.Check()
	}
	if c.Settings.Cluster || c.Settings.AgentPackage+c.Settings.Versions[component.Agent] != "" || line.suite.DryRun {
		err = errors.Join(err, errors.New("this command runs specs on sandboxes of its own, and chooses their runtime; "+
			"leave out --dry-run, and unset E2E_AGENT_PACKAGE, E2E_VERSIONS, GATEWAY_URL and OPERATOR_MANAGED_EXTERNALLY"))
	}
	if err != nil {
		return p, badInput(err)
	}
	cache, err := tools.Open(os.Stdout)
	if err != nil {
		return p, err
	}
	versions, err := cache.Releases(ctx)
	return published{settings: c.Settings, versions: versions, flags: line.ginkgo}, err
}

// try leaves the run's reports in a folder named after the command.
func (p published) try(ctx context.Context, command, version string) (releases.Release, report.Run, error) {
	run, err := runner.Self().Run(ctx, filepath.Join(p.settings.Artifacts, command, version), []string{"E2E_AGENT_PACKAGE=" + tools.Runtime + "==" + version}, p.flags...)
	return releases.Judge(version, run), run, err
}

func (p published) survey(ctx context.Context, versions []string) error {
	path := filepath.Join(p.settings.Artifacts, "releases")
	var last releaseSurvey
	text, _ := os.ReadFile(path + ".json")
	_ = json.Unmarshal(text, &last) // without a survey to resume, it starts afresh
	subject := []any{tools.Digest(string(runner.Self())), p.flags, p.settings.Given, startedWith(p.settings, false), tools.Digest(p.settings.KnownFailures), tools.Digest(p.settings.Overlay)}
	now := releaseSurvey{Releases: []releases.Release{}, Subject: tools.Digest(fmt.Sprint(subject...))}
	done := map[string]releases.Release{}
	for _, release := range last.Releases {
		if last.Subject == now.Subject {
			done[release.Version] = release
		}
	}
	save := func() error {
		now.Releases = now.Releases[:0]
		for _, version := range p.versions {
			if release, found := done[version]; found {
				now.Releases = append(now.Releases, release)
			}
		}
		return errors.Join(writeJSON(path+".json", now), report.WriteFile(path+".md", []byte(releases.Table(now.Releases, p.versions))))
	}
	if err := save(); err != nil {
		return badInput(err)
	}

	counts := map[string]int{}
	for i, version := range versions {
		fmt.Printf("%2d/%d  %-7s ", i+1, len(versions), version)
		if done[version].Verdict == releases.Green { // any other may have been the network's doing, so it runs again
			fmt.Println("green, from before")
		} else {
			began := time.Now()
			release, run, err := p.try(ctx, "releases", version)
			if err != nil {
				return err
			}
			done[version] = release
			fmt.Printf("%-8s %3.0f s  %s\n", release.Verdict, time.Since(began).Seconds(), strings.TrimSpace(run.Counts()+"\n"+run.Problem))
		}
		counts[done[version].Verdict]++
		if err := save(); err != nil {
			return err
		}
	}
	fmt.Printf("\n%s\n%d green, %d red, %d unusable. Results: %s.json and %[5]s.md, and each run's report under %[5]s\n",
		releases.Table(now.Releases, p.versions), counts[releases.Green], counts[releases.Red], counts[releases.Unusable], path)
	if counts[releases.Green] < len(versions) {
		return errRed
	}
	return nil
}
