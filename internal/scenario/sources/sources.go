// Package sources finds the files that a scenario's verdict depends on, and tells when they have changed.
package sources

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
)

// maxHashedBytes is the size above which a file's time and size stand for its content.
const maxHashedBytes = 1 << 20

var codeExtensions = strings.Fields(".py .js .mjs .cjs .ts .sh .rb .php .pl .lua .go .java .jar .so .sql")

// Stamps has, for each file, a text that changes when it does.
type Stamps map[string]string

// Digest changes when any of the files does.
func (s Stamps) Digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(fmt.Sprint(s)))) }

// Files are what one scenario file depends on.
type Files struct {
	// Written are the scenario, its manifests and its checkers, and Code the sources of its mapped commands.
	Written, Code Stamps
	// Folders are those in which a new file would count.
	Folders []string
}

// Paths lists all that is worth watching.
func (f Files) Paths() []string {
	return slices.Concat(f.Folders, slices.Collect(maps.Keys(f.Written)), slices.Collect(maps.Keys(f.Code)))
}

// Of finds them for a scenario, which may have failed to load. The image map is a file that all scenarios share, or "".
func Of(s *format.Scenario, imageMap string) (Files, error) {
	f := finder{Files: Files{Written: Stamps{}, Code: Stamps{}, Folders: s.Read}, walked: map[string]bool{}}
	for _, path := range s.Read {
		f.addManifests(path)
	}
	if s.Lock != "" {
		f.Written[absolute(s.Path(s.Lock))] = stamp(s.Path(s.Lock))
	}
	if s.Source.Root != nil {
		cases, _ := s.Source.Find("cases")
		f.addCheckers(s, cases)
	}
	for _, image := range s.Images {
		f.addImage(image, s.Path("."))
	}
	if imageMap != "" {
		var shared struct{ Images []format.Image }
		_, _ = yamlfile.Read(imageMap, &shared) // the sandbox has checked it
		for _, image := range shared.Images {
			f.addImage(image, filepath.Dir(imageMap))
		}
	}
	return f.Files, f.problems
}

type finder struct {
	Files
	walked   map[string]bool
	problems error
}

// addManifests takes any file of a chart, which a template may read.
func (f *finder) addManifests(path string) {
	files, _ := manifest.FilesUnder(path) // loading the scenario says what is wrong
	isChart := manifest.IsChart(path)
	for _, file := range files {
		if file == filepath.Clean(path) || manifest.IsSource(file) || isChart && isInput(file) {
			f.Written[absolute(file)] = stamp(file)
		}
	}
}

// addCheckers takes the files that the command matchers name.
func (f *finder) addCheckers(s *format.Scenario, node *yaml.Node) {
	if node == nil {
		return
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && node.Content[i-1].Value == "command" {
			for _, word := range child.Content {
				if info, err := os.Stat(s.Path(word.Value)); err == nil && info.Mode().IsRegular() {
					f.Written[absolute(s.Path(word.Value))] = stamp(s.Path(word.Value))
				}
			}
		}
		f.addCheckers(s, child)
	}
}

// addImage takes what a mapped command sees, but for installed packages.
func (f *finder) addImage(image format.Image, base string) {
	if image.Archive != "" {
		f.addAll(from(base, image.Archive))
		return
	}
	dir := from(base, image.Dir)
	if image.Command != nil || image.Dir != "" {
		f.addProject(dir)
	}
	for _, path := range image.Reads {
		f.addAll(from(base, path))
	}
	words := slices.Concat(image.Command, image.Args)
	for _, value := range image.Env {
		words = append(words, filepath.SplitList(value)...)
	}
	if len(image.Command) > 0 && strings.Contains(image.Command[0], "/") {
		program := from(base, image.Command[0])
		words[0] = program
		f.addEditablePackages(filepath.Dir(filepath.Dir(program)))
	}
	for _, word := range words {
		if _, value, isFlag := strings.Cut(word, "="); isFlag {
			word = value
		}
		if word != "" {
			f.addNamed(from(dir, word))
		}
	}
}

// addProject takes a working folder, and the code in the rest of its Git repository, which a command may import.
func (f *finder) addProject(dir string) {
	if isTooWide(dir) {
		return
	}
	f.addAll(dir)
	for root := dir; !isTooWide(root); root = filepath.Dir(root) {
		if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
			continue
		}
		files, _ := manifest.FilesUnder(root) // as many as the limit allows
		for _, file := range files {
			if IsCode(file) {
				f.Code[file] = stamp(file)
			}
		}
		return
	}
}

// addNamed takes a word that may be a path. A script comes with its folder, from which it may import.
func (f *finder) addNamed(path string) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir() && !isTooWide(path):
		f.addAll(path)
	case info.Mode().IsRegular():
		f.addAll(path)
		if IsCode(path) && !isTooWide(filepath.Dir(path)) {
			f.addAll(filepath.Dir(path))
		}
	}
}

// addEditablePackages takes the folders that pip install -e has linked into a virtual environment.
func (f *finder) addEditablePackages(venv string) {
	records, _ := filepath.Glob(filepath.Join(venv, "lib", "python*", "site-packages", "*.dist-info", "direct_url.json"))
	for _, record := range records {
		var origin struct {
			URL     string
			DirInfo struct{ Editable bool } `json:"dir_info"`
		}
		text, _ := textfile.Read(record, textfile.MaxBytes)
		if json.Unmarshal(text, &origin) != nil || !origin.DirInfo.Editable {
			continue
		}
		if address, err := url.Parse(origin.URL); err == nil && address.Scheme == "file" {
			f.addNamed(address.Path)
		}
	}
}

// addAll takes a file, or those under a folder. Manifests stay out, since saving one need not restart every pod.
func (f *finder) addAll(path string) {
	if f.walked[path] {
		return
	}
	f.walked[path] = true
	files, err := manifest.FilesUnder(path)
	if err != nil && files != nil { // the sandbox names a path that is missing
		f.problems = errors.Join(f.problems, fmt.Errorf("--watch cannot follow a mapped command's sources: %w", err))
	}
	if files == nil {
		f.Code[path] = "" // so that its coming is noticed
	}
	for _, file := range files {
		if file == path || isInput(file) && !manifest.HasObjects(file) {
			f.Code[file] = stamp(file)
		}
	}
}

// IsCode is true for the name of a program's source.
func IsCode(file string) bool { return slices.Contains(codeExtensions, filepath.Ext(file)) }

// isInput is false for a scenario, a log, an editor's backup, and the file that this program prints to.
func isInput(file string) bool {
	if manifest.IsScenario(file) || strings.HasSuffix(file, ".log") || strings.HasSuffix(file, "~") {
		return false
	}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return !slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(output *os.File) bool {
		own, err := output.Stat()
		return err == nil && os.SameFile(own, info)
	})
}

// isTooWide is true for a folder of the system's, and for one that holds the user's whole home.
func isTooWide(folder string) bool {
	home, _ := os.UserHomeDir()
	top, _, _ := strings.Cut(strings.TrimPrefix(folder, "/"), "/")
	return filepath.Dir(folder) == "/" || strings.HasPrefix(home+"/", folder+"/") || slices.Contains([]string{"dev", "etc", "proc", "run", "sys"}, top)
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // without a working folder, nothing was loaded
	return whole
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return absolute(filepath.Join(base, path))
}

func stamp(file string) string {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	if info.Size() > maxHashedBytes {
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	content, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer content.Close()
	sum := sha256.New()
	_, _ = io.Copy(sum, content) // half a file differs from the whole
	return fmt.Sprintf("%x", sum.Sum(nil))
}
