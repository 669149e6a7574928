package sandbox

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// Source is the folder from which pods import KAOS's Python packages. It holds copies of a project's own, and links to the other installed ones.
func (d Description) Source() string { return filepath.Join(d.Dir, "source") }

// fillSource prefers the folder's packages, since its build may leave one out, or a dependency install another over it.
func fillSource(source string, agent tools.Prefix, folder string) error {
	err := os.Mkdir(source, 0o700)
	for _, name := range runtimePackages {
		if _, absent := os.Stat(filepath.Join(agent.SitePackages(), name)); absent == nil {
			err = errors.Join(err, os.Symlink(filepath.Join(agent.SitePackages(), name), filepath.Join(source, name)))
		}
	}
	for _, dir := range packagesIn(folder) {
		err = errors.Join(err, copyPackage(dir, source))
	}
	return err
}

func copyPackage(dir, source string) error {
	copied := filepath.Join(source, filepath.Base(dir))
	if err := os.RemoveAll(copied); err != nil {
		return err
	}
	return os.CopyFS(copied, os.DirFS(dir))
}

// packagesIn lists KAOS's Python packages in a project's folder.
func packagesIn(folder string) (dirs []string) {
	for _, name := range runtimePackages {
		for _, dir := range []string{filepath.Join(folder, name), filepath.Join(folder, "src", name)} {
			if _, err := os.Stat(filepath.Join(dir, "__init__.py")); err == nil && filepath.IsAbs(folder) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func (s *Sandbox) markLocal(agentPackage string) {
	for i, part := range s.Components {
		if part.Name == component.Agent || part.Name == component.MemoryStore {
			s.Components[i].Local = filepath.IsAbs(agentPackage)
		}
	}
}

// loadedPath holds the digest of a local package or program, as the sandbox last took it in.
func (d Description) loadedPath(path string) string {
	return filepath.Join(d.Dir, "loaded-"+tools.Digest("at "+path))
}

func (d Description) markLoaded(path string) error {
	return os.WriteFile(d.loadedPath(path), []byte(tools.Digest(path)), 0o600)
}

// HasChanged is true for a package's folder or an operator's binary that differs from what the sandbox runs.
func (d Description) HasChanged(path string) bool {
	loaded, err := os.ReadFile(d.loadedPath(path))
	return err == nil && string(loaded) != tools.Digest(path)
}

func (d Description) noteLoaded(folder string) (err error) {
	for _, dir := range packagesIn(folder) {
		err = errors.Join(err, d.markLoaded(dir))
	}
	return err
}

// Reload gives new pods the code that is now in the folder of Options.AgentPackage. It lists the packages that had changed.
func (d Description) Reload(folder string) (changed []string, err error) {
	if packagesIn(folder) == nil {
		return nil, nil
	}
	lock := flock.New(filepath.Join(d.Dir, "reload.lock"))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	for _, dir := range packagesIn(folder) {
		if d.HasChanged(dir) {
			changed = append(changed, dir)
			if err := errors.Join(d.markLoaded(dir), copyPackage(dir, d.Source())); err != nil {
				return nil, errors.Join(err, os.WriteFile(d.loadedPath(dir), nil, 0o600))
			}
		}
	}
	return changed, nil
}
