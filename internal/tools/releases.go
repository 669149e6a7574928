package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
)

// Runtime is the agent runtime's name on PyPI.
const Runtime = "pydantic-ai-server"

const (
	// asOfMarker holds the date that a release's dependencies were resolved by, and is empty for today's.
	asOfMarker   = ".starts-as-of"
	indexTimeout = 2 * time.Minute
)

var (
	isVersion     = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
	lockedVersion = regexp.MustCompile(`(?m)^version = "(.+)"`)
	uploadTime    = regexp.MustCompile(`upload-time = ([\dT:-]+)`)
)

// newest asks uv, which follows the user's index settings, for the newest release in a range. Its version is "" if there is none.
func (c *Cache) newest(ctx context.Context, within string) (version string, published time.Time, err error) {
	python, err := c.Install(ctx, "python")
	if err != nil {
		return "", published, err
	}
	cmd := c.uv(python, "pip", "compile", "-", "--no-deps", "--format", "pylock.toml", "--python", python.Bin("python"))
	cmd.Stdin = strings.NewReader(Runtime + within)
	ctx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	lock, err := supervisor.Output(ctx, cmd)
	if err != nil && strings.Contains(err.Error(), "No solution found") {
		return "", published, nil
	} else if err != nil || !lockedVersion.Match(lock) {
		return "", published, errors.Join(fmt.Errorf("the package index does not list %s", Runtime), err)
	}
	if found := uploadTime.FindSubmatch(lock); found != nil {
		published, _ = time.Parse("2006-01-02T15:04:05", string(found[1])) // not every mirror gives it
	}
	return string(lockedVersion.FindSubmatch(lock)[1]), published, nil
}

// Releases lists the runtime's published versions, the oldest first.
func (c *Cache) Releases(ctx context.Context) (versions []string, err error) {
	for within := ""; ; within = "<" + versions[0] {
		version, _, err := c.newest(ctx, within)
		if err == nil && version == "" && versions == nil {
			err = fmt.Errorf("the package index has no release of %s; check uv's index settings", Runtime)
		}
		if version == "" {
			return versions, err
		}
		versions = slices.Insert(versions, 0, version)
	}
}

// runtimeRelease installs a release with today's dependencies or, if it does not start with those, with its own day's.
func (c *Cache) runtimeRelease(ctx context.Context, name, version string) (Prefix, error) {
	requirement := []string{Runtime + "==" + version}
	// A release asks for any version of KAOS's other packages, and works only with its own.
	siblings, err := c.ensure(ctx, "siblings", version, func(_ context.Context, dir Prefix) error {
		return errors.Join(os.Mkdir(string(dir), 0o755), os.WriteFile(string(dir)+"/limits.txt", fmt.Appendf(nil, "kaos-memory<=%s\nkaos-identity<=%[1]s\n", version), 0o644))
	})
	if err != nil {
		return "", err
	}
	limits := "--constraints=" + filepath.Base(string(siblings)) + "/limits.txt" // uv splits this value at spaces
	today, err := c.virtualenv(ctx, name, "", requirement, limits)
	if err == nil && today.markStarting(ctx, "") {
		return today, nil
	}
	_, published, dateErr := c.newest(ctx, "=="+version)
	if published.IsZero() {
		return today, errors.Join(err, dateErr) // the sandbox's start names the cause
	}
	day := published.Add(24 * time.Hour) // its sibling packages may follow it by some minutes
	// Named first, pydantic-ai gets that day's newest. Otherwise the resolver may go back a year to please OpenTelemetry.
	dated, err := c.virtualenv(ctx, name, "", append([]string{"pydantic-ai"}, requirement...), limits, "--exclude-newer", day.Format(time.RFC3339))
	if err == nil {
		dated.markStarting(ctx, published.Format(time.DateOnly))
	}
	return dated, err
}

// markStarting reports whether the runtime can build an agent that has a tool server, and remembers it if so.
func (p Prefix) markStarting(ctx context.Context, asOf string) bool {
	marker := filepath.Join(string(p), asOfMarker)
	if _, err := os.Stat(marker); err == nil {
		return true
	}
	const nowhere = "http://127.0.0.1:1" // building it calls nothing
	cmd := exec.Command(p.Bin("python"), "-I", "-c", "import pais.server; pais.server.get_app()")
	cmd.Dir, cmd.Env = string(p), []string{"AGENT_NAME=probe", "MODEL_NAME=any", "MODEL_API_URL=" + nowhere, "MCP_SERVERS=tools", "MCP_SERVER_tools_URL=" + nowhere}
	ctx, cancel := context.WithTimeout(ctx, indexTimeout)
	defer cancel()
	_, err := supervisor.Output(ctx, cmd)
	return err == nil && os.WriteFile(marker, []byte(asOf), 0o644) == nil
}

// AsOf is the date by which an old release's dependencies were resolved, or "".
func (p Prefix) AsOf() string {
	date, _ := os.ReadFile(filepath.Join(string(p), asOfMarker))
	return string(date)
}
