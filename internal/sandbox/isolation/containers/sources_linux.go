package containers

import (
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

const (
	maxScriptBytes = 64 << 10
	maxLinks       = 40
)

var (
	// pathInScript finds an absolute path, in quotes or bare.
	pathInScript = regexp.MustCompile(`'(/[^'\n]+)'|"(/[^"\n]+)"|(?:^#!|[\s=])(/[^\s"';&|)]+)`)
	baseOfVenv   = regexp.MustCompile(`(?m)^home *= *(.+?)\s*$`)
	// ofTheContainer are folders that a container has of its own.
	ofTheContainer = regexp.MustCompile(`^/(dev|proc|sys|run|var/run)(/|$)|^/(etc|home|tmp|var|var/tmp)?$`)
)

// sourcesOf finds what a mapped command needs of this machine: its project, its program's installation, and what its entry names.
func sourcesOf(c isolation.Container, program isolation.Program) []string {
	s := sources{dir: c.Image.Dir}
	if c.Image.Dir != "" {
		s.paths = append(s.paths, projectOf(c.Image.Dir))
	}
	if !program.Forks {
		s.addProgram(program.Words[0], true)
	}
	named := slices.Concat(c.Image.Command, c.Image.Args)
	for _, value := range c.Image.Env {
		named = append(named, filepath.SplitList(value)...)
	}
	for _, word := range named {
		path := isolation.Expand(word)
		if _, value, isFlag := strings.Cut(path, "="); isFlag {
			path = value
		}
		if !slices.ContainsFunc(c.Mounts, func(m isolation.Mount) bool { return path == m.Path || isUnder(path, m.Path) }) {
			s.addNamed(path, true)
		}
	}
	return append(s.paths, c.Image.Reads...)
}

type sources struct {
	dir   string
	paths []string
}

// isTooWide is true for a folder that would show the user's whole home or more.
func isTooWide(folder string) bool {
	home, _ := os.UserHomeDir()
	return ofTheContainer.MatchString(folder) || folder == home || isUnder(home, folder)
}

// projectOf gives the repository that a folder is in, or else that folder.
func projectOf(dir string) string {
	for at := dir; !isTooWide(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at
		}
	}
	return dir
}

// add takes the first of the paths that is not too wide.
func (s *sources) add(paths ...string) {
	if i := slices.IndexFunc(paths, func(path string) bool { return !isTooWide(path) }); i >= 0 {
		s.paths = append(s.paths, paths[i])
	}
}

// addNamed takes a word that may be a path. A file comes with its folder, from which it may import.
func (s *sources) addNamed(path string, readScript bool) {
	if !filepath.IsAbs(path) && (s.dir == "" || !strings.Contains(path, "/")) {
		return
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.dir, path)
	}
	switch info, err := os.Stat(path); {
	case err != nil:
	case info.IsDir():
		s.add(filepath.Clean(path))
	case info.Mode().IsRegular() && info.Mode()&0o111 != 0:
		s.addProgram(path, readScript)
	case info.Mode().IsRegular():
		s.add(filepath.Dir(path), path)
	}
}

// addProgram takes the installation behind each link, and what a script names.
func (s *sources) addProgram(path string, readScript bool) {
	if readScript {
		for _, named := range pathsInScript(path) {
			s.addNamed(named, false)
		}
	}
	for range maxLinks {
		s.addInstallation(path)
		target, err := os.Readlink(path)
		if err != nil {
			return
		}
		if !filepath.IsAbs(target) {
			folder, _ := filepath.EvalSymlinks(filepath.Dir(path))
			target = filepath.Join(folder, target)
		}
		path = target
	}
}

func (s *sources) addInstallation(program string) {
	folder := filepath.Dir(program)
	if !slices.Contains([]string{"bin", "sbin", "shims"}, filepath.Base(folder)) {
		s.add(folder, program)
		return
	}
	prefix := filepath.Dir(folder)
	s.add(prefix, folder)
	config, _ := os.ReadFile(filepath.Join(prefix, "pyvenv.cfg"))
	if base := baseOfVenv.FindSubmatch(config); base != nil {
		s.add(filepath.Dir(string(base[1])))
		s.addEditablePackages(prefix)
	}
}

// addEditablePackages takes the folders of those that pip install -e has linked.
func (s *sources) addEditablePackages(venv string) {
	records, _ := filepath.Glob(filepath.Join(venv, "lib/python*/site-packages/*.dist-info/direct_url.json"))
	for _, file := range records {
		var record struct {
			URL     string
			DirInfo struct{ Editable bool } `json:"dir_info"`
		}
		text, _ := os.ReadFile(file)
		if json.Unmarshal(text, &record) != nil || !record.DirInfo.Editable {
			continue
		}
		if folder, err := url.Parse(record.URL); err == nil {
			s.add(folder.Path)
		}
	}
}

// pathsInScript lists the programs that a script names by their absolute paths. It is nil for any other file.
func pathsInScript(path string) (programs []string) {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxScriptBytes))
	if !strings.HasPrefix(string(text), "#!") {
		return nil
	}
	for _, found := range pathInScript.FindAllStringSubmatch(string(text), -1) {
		named := strings.Join(found[1:], "")
		if info, err := os.Stat(named); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			programs = append(programs, named)
		}
	}
	return programs
}
