// Package tools installs pinned programs and Python packages into the user's cache on first use.
package tools

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
)

//go:embed pins/*.txt
var pins embed.FS

const (
	progressInterval = 10 * time.Second
	installTimeout   = 20 * time.Minute
)

// A Cache is the folder that holds installed tools.
type Cache struct {
	installing sync.Map
	dir        string
	progress   io.Writer
	// private is true for the default folder, which nothing else uses.
	private bool
	// wanted, if set, gets the folder of each installation in place of that being done.
	wanted map[string]bool
}

// Folder is this process's cache, or "" for one in the user's. A command sets it from its settings as it starts.
var Folder = os.Getenv("E2E_CACHE")

// Open uses Folder. Installations report to progress.
func Open(progress io.Writer) (*Cache, error) {
	dir := checkout.Path(Folder)
	if InImage() {
		return nil, errors.New("the suite's image has no other program, and downloads none")
	} else if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, fmt.Errorf("no folder for the tool cache: %w; set E2E_CACHE", err)
		}
		dir = filepath.Join(base, "kaos-acceptance")
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot create the tool cache: %w; set E2E_CACHE to a writable folder", err)
	}
	markInUse(dir)
	return &Cache{dir: dir, progress: progress, private: Folder == ""}, nil
}

// Install installs the list pins/<name>.conda.txt, .pypi.txt or .npm.txt into a folder of its own.
func (c *Cache) Install(ctx context.Context, name string) (Prefix, error) {
	if packages := pinned(name + ".conda.txt"); packages != nil {
		return c.condaPrefix(ctx, name, forArchitecture(packages, runtime.GOARCH))
	}
	if requirements := pinned(name + ".pypi.txt"); requirements != nil {
		return c.virtualenv(ctx, name, "", requirements)
	}
	if packages := pinned(name + ".npm.txt"); packages != nil {
		return c.npmProgram(ctx, name, packages)
	}
	return "", fmt.Errorf("no pinned list is named %q; see internal/tools/pins", name)
}

// InImage is true in the suite's own container image, which sets this variable.
func InImage() bool { return os.Getenv("E2E_INTERNAL_IMAGE") != "" }

// Lacks gives the reason why this platform cannot have a pinned list, or "".
func Lacks(name string) string {
	if packages := pinned(name + ".npm.txt"); packages != nil && npmBuild(packages) == "" {
		return fmt.Sprintf("the sandbox has no pinned %s for %s/%s", name, runtime.GOOS, runtime.GOARCH)
	}
	return ""
}

// Path is a place in the cache for something that its caller installs.
func (c *Cache) Path(name string) string { return filepath.Join(c.dir, name) }

// Names lists the pinned lists.
func Names() (names []string) {
	files, _ := pins.ReadDir("pins")
	for _, file := range files {
		name, _, _ := strings.Cut(file.Name(), ".")
		names = append(names, name)
	}
	return names
}

// Pinned is the version of a Python package in the list of its own name.
func Pinned(name string) string {
	for _, line := range pinned(name + ".pypi.txt") {
		if version, found := strings.CutPrefix(line, name+"=="); found {
			return version
		}
	}
	return ""
}

// A Prefix is the folder of one installed set of tools.
type Prefix string

// BinDir is the folder of its programs.
func (p Prefix) BinDir() string { return filepath.Join(string(p), "bin") }

// Bin is the path of one program.
func (p Prefix) Bin(program string) string { return filepath.Join(p.BinDir(), program) }

// SitePackages is the folder of its Python packages.
func (p Prefix) SitePackages() string {
	found, _ := fs.Glob(os.DirFS(string(p)), "lib/python*/site-packages")
	return filepath.Join(string(p), append(found, "")[0])
}

// Version is the installed version of a conda or Python package, or "" if it is absent.
func (p Prefix) Version(name string) string {
	wheel := strings.ReplaceAll(name, "-", "_")
	for stem, pattern := range map[string]string{
		"conda-meta/" + name:                 "-[0-9]*.json",
		"lib/python*/site-packages/" + wheel: "-[0-9]*.dist-info",
	} {
		if found, _ := fs.Glob(os.DirFS(string(p)), stem+pattern); len(found) > 0 {
			version := strings.TrimSuffix(filepath.Base(found[0])[len(name)+1:], ".dist-info")
			version, _, _ = strings.Cut(version, "-")
			return version
		}
	}
	return ""
}

// ensure runs install once for each recipe. The marker is written last and under
// a lock, so an interrupted installation is redone and a concurrent one awaited.
func (c *Cache) ensure(ctx context.Context, name, recipe string, install func(context.Context, Prefix) error) (Prefix, error) {
	digest := sha256.Sum256([]byte(recipe))
	dir := filepath.Join(c.dir, fmt.Sprintf("%s-%x", name, digest[:5]))
	complete := Prefix(dir).complete
	if c.wanted != nil {
		c.wanted[filepath.Base(dir)] = true
	}
	if c.wanted != nil || complete() {
		return Prefix(dir), nil
	}

	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	if _, shown := c.installing.LoadOrStore(dir, true); !shown { // several tools may wait for one
		defer c.showProgress(name)()
	}
	err := withLock(ctx, dir+".lock", func() error {
		if complete() {
			return nil
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := install(ctx, Prefix(dir)); err != nil {
			return err
		}
		return Prefix(dir).markComplete()
	})
	if err != nil {
		return "", fmt.Errorf("installing %s: %w\nFirst use needs conda-forge and PyPI. Fix the cause and run again; finished tools are kept", name, err)
	}
	return Prefix(dir), nil
}

func withLock(ctx context.Context, path string, locked func() error) error {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for %s: %w", path, err)
	}
	defer lock.Close()
	return locked()
}

func (c *Cache) showProgress(name string) (stop func()) {
	fmt.Fprintf(c.progress, "Installing %s into %s (first use only)\n", name, c.dir)
	start, ticker, done := time.Now(), time.NewTicker(progressInterval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				fmt.Fprintf(c.progress, "Still installing %s (%s)\n", name, time.Since(start).Round(time.Second))
			}
		}
	}()
	return func() { done <- struct{}{} }
}

// pinned reads an embedded list: one requirement a line, with # comments. It gives nil if there is none.
func pinned(file string) (requirements []string) {
	text, _ := pins.ReadFile("pins/" + file)
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			requirements = append(requirements, line)
		}
	}
	return requirements
}
