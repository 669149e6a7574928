package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
)

// FilesUnder lists a file, or those under a folder, through links too. It passes over what is hidden, a run's reports, and installed packages.
func FilesUnder(path string) (files []string, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		var neighbours []string
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			neighbours = append(neighbours, entry.Name())
		}
		return nil, fmt.Errorf("there is no file or folder %s%s", path, mistakes.Nearest(filepath.Base(path), neighbours))
	}
	visited := map[string]bool{}
	var visit func(path string, named bool) error
	visit = func(path string, named bool) error {
		target, _ := filepath.EvalSymlinks(path)
		target, _ = filepath.Abs(target)
		if info, err := os.Stat(path); err != nil { // a link to nothing, which its reader names
			files = append(files, path)
			return nil
		} else if visited[target] {
			return nil
		} else if visited[target] = true; !info.IsDir() {
			files = append(files, path)
			return nil
		} else if !named && (has(path, "run.json") && has(path, "report.html") || has(path, "pyvenv.cfg") || info.Name() == "node_modules") {
			return nil
		}
		entries, err := os.ReadDir(path)
		for _, entry := range entries {
			if err == nil && !strings.HasPrefix(entry.Name(), ".") {
				err = visit(filepath.Join(path, entry.Name()), false)
			}
		}
		return err
	}
	err = visit(filepath.Clean(path), true)
	return files, err
}

func has(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

// IsScenario is true for the name of a scenario's file.
func IsScenario(path string) bool {
	name := "." + strings.ToLower(filepath.Base(path))
	return strings.HasSuffix(name, ".scenario.yaml") || strings.HasSuffix(name, ".scenario.yml")
}

// IsSource is true for the name of a file that objects may come from, other than a scenario.
func IsSource(path string) bool {
	return !IsScenario(path) && slices.Contains([]string{".yaml", ".yml", ".json", ".tpl", ".tgz"}, strings.ToLower(filepath.Ext(path)))
}
