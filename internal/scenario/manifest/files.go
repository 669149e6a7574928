package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

// maxFiles is how many files one folder may hold, with those under it.
const maxFiles = 100_000

var (
	// ofARun and ofAVenv are what a run and Python put into a folder, which may hold the user's files as well.
	ofARun  = []string{"run.json", "junit.xml", "report.html", "recorded.yaml"}
	ofAVenv = []string{"pyvenv.cfg", "bin", "include", "lib", "lib64", "share"}

	beginsAnObject = regexp.MustCompile(`(?m)^\{?\s*"?apiVersion"?:`)
)

// FilesUnder lists a file, or those under a folder, through links too.
// It passes over what is hidden, a run's reports and evidence, and installed packages, but over nothing that lies beside those.
func FilesUnder(path string) (files []string, err error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		var neighbours []string
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			neighbours = append(neighbours, entry.Name())
		}
		return nil, fmt.Errorf("there is no file or folder %s%s", path, mistakes.Nearest(filepath.Base(path), neighbours))
	}
	w := walk{root: filepath.Clean(path), visited: map[string]bool{}}
	err = w.visit(w.root)
	return w.files, err
}

type walk struct {
	root    string
	visited map[string]bool
	files   []string
}

func (w *walk) visit(path string) error {
	if len(w.files) >= maxFiles {
		return fmt.Errorf("%s has more than %d files; name a folder inside it", w.root, maxFiles)
	}
	info, err := os.Stat(path)
	if err != nil {
		w.files = append(w.files, path)
		return nil //nolint:nilerr // a link to nothing, which its reader names
	}
	target, _ := filepath.EvalSymlinks(path)
	target, _ = filepath.Abs(target)
	if w.visited[target] {
		return nil
	}
	w.visited[target] = true
	if !info.IsDir() {
		w.files = append(w.files, path)
		return nil
	}
	if path != w.root && isEvidence(target) {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	generated := generatedIn(path)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || slices.Contains(generated, entry.Name()) {
			continue
		}
		if err := w.visit(filepath.Join(path, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// generatedIn names the entries of a folder that no person wrote.
func generatedIn(folder string) []string {
	names := []string{"node_modules", "__pycache__"}
	if has(folder, "run.json") && has(folder, "report.html") {
		names = append(names, ofARun...)
	}
	if has(folder, "pyvenv.cfg") {
		names = append(names, ofAVenv...)
	}
	return names
}

// isEvidence is true for the folder evidence/RUN/SPEC, in which a run has saved copies of the objects.
func isEvidence(folder string) bool {
	return filepath.Base(filepath.Dir(filepath.Dir(folder))) == "evidence" && has(folder, "failure.txt")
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

// HasObjects is true for a file of Kubernetes objects.
func HasObjects(path string) bool {
	if !IsSource(path) {
		return false
	}
	content, _ := textfile.Read(path, textfile.MaxBytes) // what is no text has none
	return beginsAnObject.Match(content)
}
