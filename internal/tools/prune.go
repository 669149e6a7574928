package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/owned"
)

var (
	installation = regexp.MustCompile(`^([\w-]+)-[0-9a-f]{10}$`)
	// fromAnImage is what the sandbox keeps under images: by a digest, or as a draft.
	fromAnImage = regexp.MustCompile(`^((sha256-)?[0-9a-f]{64}(\.root)?(\.json)?|(archive|unpacking)-\d{6,10})$`)
	// downloads are the installers' own copies. While they stay, removing an installation frees nothing.
	downloads = []string{"mamba", "uv"}
	// inUse has a lock that this process shares, until it ends, for each cache that it has opened.
	inUse sync.Map
)

func markInUse(dir string) {
	lock, _ := inUse.LoadOrStore(dir, flock.New(filepath.Join(dir, "in-use.lock")))
	_ = lock.(*flock.Flock).RLock() // a cache that cannot be written cannot be pruned either
}

// Prune removes what no current pin uses, and names it. With dryRun it only does the latter.
func (c *Cache) Prune(ctx context.Context, dryRun bool) (names []string, problems error) {
	if !dryRun {
		shared, _ := inUse.Load(c.dir)
		lock := shared.(*flock.Flock)
		_ = lock.Unlock()
		if alone, err := lock.TryLock(); !alone {
			return nil, errors.Join(fmt.Errorf("a run or a sandbox uses %s; wait for it, or run sandbox down", c.dir), err)
		}
	}
	plan := &Cache{dir: c.dir, wanted: map[string]bool{}}
	for _, name := range Names() {
		_, _ = plan.Install(ctx, name) // one that this platform lacks is not wanted
	}
	_, _ = plan.GatewayCRDs(ctx)
	_, _ = plan.micromamba(ctx)
	names, problems = c.unused(plan.wanted)
	if dryRun {
		return names, problems
	}
	for _, name := range names {
		problems = errors.Join(problems, os.RemoveAll(c.Path(name)))
		if problems == nil && installation.MatchString(name) {
			problems = os.Remove(c.Path(name + ".lock"))
		}
	}
	return names, problems
}

// unused lists only what the suite has made, since the folder may be shared.
func (c *Cache) unused(wanted map[string]bool) (names []string, err error) {
	entries, err := os.ReadDir(c.dir)
	for _, entry := range entries {
		if name, isLock := strings.CutSuffix(entry.Name(), ".lock"); isLock && c.isInstallation(name) && !wanted[name] {
			names = append(names, name)
		} else if slices.Contains(downloads, name) && !isLock && (c.private || owned.Has(c.dir, name)) {
			names = append(names, name)
		}
	}
	images, _ := os.ReadDir(c.Path("images")) // there may be none
	for _, entry := range images {
		if fromAnImage.MatchString(entry.Name()) {
			names = append(names, filepath.Join("images", entry.Name()))
		}
	}
	return names, err
}

// isInstallation is true for one that was finished, or that has the name of a pinned list.
func (c *Cache) isInstallation(name string) bool {
	found := installation.FindStringSubmatch(name)
	_, err := os.Stat(filepath.Join(c.Path(name), completeMarker))
	return found != nil && (err == nil || slices.Contains(Names(), found[1]))
}

// downloadsOf gives an installer's folder. One that was there before the suite came is used, and never pruned.
func (c *Cache) downloadsOf(installer string) string {
	_ = owned.Claim(c.dir, installer)
	return c.Path(installer)
}
