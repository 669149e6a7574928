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
)

var (
	installation = regexp.MustCompile(`^[\w-]+-[0-9a-f]{10}\.lock$`)
	// downloads are the installers' own copies, and programs out of images. While they stay, removing an installation frees nothing.
	downloads = []string{"images", "mamba", "uv"}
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
	entries, problems := os.ReadDir(c.dir)
	for _, entry := range entries {
		// The folder may be shared, so only a lock of ours shows what is ours.
		if name := strings.TrimSuffix(entry.Name(), ".lock"); installation.MatchString(entry.Name()) && !plan.wanted[name] {
			names = append(names, name)
		} else if _, err := os.Stat(c.Path("mamba.lock")); err == nil && slices.Contains(downloads, entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		if !dryRun {
			problems = errors.Join(problems, os.RemoveAll(c.Path(name)))
		}
		if !dryRun && problems == nil && !slices.Contains(downloads, name) {
			problems = os.Remove(c.Path(name + ".lock"))
		}
	}
	return names, problems
}
