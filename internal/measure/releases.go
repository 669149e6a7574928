package measure

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/measure/releases"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/run"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// A releaseSurvey is the content of releases.json.
type releaseSurvey struct {
	Releases []releases.Release `json:"releases"`
	Subject  string             `json:"subject"`
}

// publishedFor checks a request that is to run on published runtimes, and lists those.
func (l Lab) publishedFor(ctx context.Context, r run.Request) ([]string, error) {
	listing, err := run.List(r)
	if err == nil {
		err = sandbox.Options{AgentPackage: tools.Runtime, ImageMap: l.Settings.ImageMap}.Check()
	}
	if s := l.Settings; s.Cluster || s.AgentPackage+s.Versions[component.Agent] != "" || listing.IsDry() {
		err = errors.Join(err, errors.New("this command runs specs on sandboxes of its own, and chooses their runtime; "+
			"leave out --dry-run, and unset E2E_AGENT_PACKAGE, E2E_VERSIONS, GATEWAY_URL and OPERATOR_MANAGED_EXTERNALLY"))
	}
	if err != nil {
		return nil, run.BadInput(err)
	}
	return l.Published(ctx)
}

// tryRelease leaves the run's reports in a folder named after the command.
func (l Lab) tryRelease(ctx context.Context, r run.Request, command, version string) (_ releases.Release, record report.Run, err error) {
	if r.Settings, err = l.Settings.With(map[string]string{"E2E_AGENT_PACKAGE": tools.Runtime + "==" + version}); err == nil {
		record, err = l.do(ctx, l.path(command, version), r)
	}
	return releases.Judge(version, record), record, err
}

// Releases runs a request on each published runtime in a range. Started again, it goes on where it stopped.
func (l Lab) Releases(ctx context.Context, r run.Request, within string) error {
	constraint, err := semver.NewConstraint(within)
	if err != nil {
		return run.BadInput(fmt.Errorf(`--versions %q is no range; write one like ">=0.4.0 <0.9.0"`, within))
	}
	all, err := l.publishedFor(ctx, r)
	if err != nil {
		return err
	}
	versions := slices.DeleteFunc(slices.Clone(all), func(version string) bool {
		parsed, err := semver.NewVersion(version)
		return err != nil || !constraint.Check(parsed)
	})
	if len(versions) == 0 {
		return run.BadInput(fmt.Errorf("no release is in %q; they are %s", within, strings.Join(all, ", ")))
	}
	path, err := l.claim("releases", ".json", ".md")
	if err != nil {
		return err
	}
	v, done := releaseSurvey{Releases: []releases.Release{}}, map[string]releases.Release{}
	subject, _ := l.resume(path+".json", &v, r.Select, r.Ginkgo)
	for _, release := range v.Releases {
		done[release.Version] = release
	}
	save := func() error {
		v = releaseSurvey{Releases: []releases.Release{}, Subject: subject}
		for _, version := range all {
			if release, found := done[version]; found {
				v.Releases = append(v.Releases, release)
			}
		}
		return errors.Join(textfile.WriteJSON(path+".json", v), textfile.Write(path+".md", []byte(releases.Table(v.Releases, all))))
	}
	if err := save(); err != nil {
		return run.BadInput(err)
	}

	counts := map[string]int{}
	for i, version := range versions {
		l.printf("%2d/%d  %-7s ", i+1, len(versions), version)
		if done[version].Verdict == releases.Green { // any other may have been the network's doing, so it runs again
			l.printf("green, from before\n")
		} else {
			began := time.Now()
			release, record, err := l.tryRelease(ctx, r, "releases", version)
			if err != nil {
				return err
			}
			done[version] = release
			l.printf("%-8s %3.0f s  %s\n", release.Verdict, time.Since(began).Seconds(), strings.TrimSpace(record.Counts()+"\n"+record.Problem))
		}
		counts[done[version].Verdict]++
		if err := save(); err != nil {
			return err
		}
	}
	l.printf("\n%s\n%d green, %d red, %d unusable. Results: %s.json and %[5]s.md, and each run's report under %[5]s\n",
		releases.Table(v.Releases, all), counts[releases.Green], counts[releases.Red], counts[releases.Unusable], path)
	if counts[releases.Green] < len(versions) {
		return run.ErrRed
	}
	return nil
}
