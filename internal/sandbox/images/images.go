// Package images says how the sandbox runs a container image: as it is, or as a program of this machine.
package images

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/forkserver"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/oci"
)

const maxImages = 1000

// An Image is one entry of an image map.
type Image struct {
	// Match is a repository, and covers every tag.
	Match string `yaml:"match"`
	// Command replaces the entry point and the pod's command.
	Command []string `yaml:"command"`
	// Args, when given, replace the pod's.
	Args []string `yaml:"args"`
	Dir  string   `yaml:"dir"`
	// Env wins over the pod's own.
	Env map[string]string `yaml:"env"`
	// Reads are files and folders that the command needs, beyond those that the sandbox finds by itself.
	Reads []string `yaml:"reads"`
	// Archive has the image itself, in place of a command.
	Archive string `yaml:"archive"`

	// Tag, when given, limits the entry to references with that tag.
	Tag string `yaml:"-"`
	// Interpreter runs every command that starts with "python".
	Interpreter *forkserver.Server `json:"-" yaml:"-"`
	// Prepare, when given, installs the image at its first use, and gives its real entry.
	Prepare func() (Image, error) `json:"-" yaml:"-"`
	// InitCommand, when given, replaces the command and arguments of init containers.
	InitCommand []string `yaml:"-"`
	// StopSignal, when given, replaces SIGTERM, as a Dockerfile's STOPSIGNAL does.
	StopSignal syscall.Signal `yaml:"-"`
	// TakesAnyHost is true for a command that accepts any Host header, though it listens on loopback.
	TakesAnyHost bool `yaml:"-"`
	// Root is set for a real image.
	Root *oci.Root `json:"-" yaml:"-"`
}

// A Map lists images, each repository once.
type Map []Image

// Find returns the entry for an image reference.
func (m Map) Find(reference string) (Image, bool) {
	if i := slices.IndexFunc(m, func(image Image) bool { return image.Tag != "" && image.Match+":"+image.Tag == reference }); i >= 0 {
		return m[i], true
	}
	if i := m.index(reference); i >= 0 {
		return m[i], true
	}
	return Image{}, false
}

func (m Map) index(reference string) int {
	return slices.IndexFunc(m, func(image Image) bool { return Repository(image.Match) == Repository(reference) })
}

// Repository strips the tag, the digest and Docker Hub's default prefixes.
func Repository(reference string) string {
	reference, _, _ = strings.Cut(reference, "@")
	if colon := strings.LastIndex(reference, ":"); colon > strings.LastIndex(reference, "/") {
		reference = reference[:colon]
	}
	return strings.TrimPrefix(strings.TrimPrefix(reference, "docker.io/"), "library/")
}

// With lays other over m. A key that other omits keeps its value.
func (m Map) With(other Map) Map {
	merged := slices.Clone(m)
	for _, image := range other {
		i := merged.index(image.Match)
		if i < 0 {
			merged = append(merged, image)
			continue
		}
		base := &merged[i]
		if image.Archive != "" || base.Archive != "" && image.Command != nil {
			*base = image
			continue
		}
		base.Reads = slices.Concat(base.Reads, image.Reads)
		if image.Command != nil {
			base.Command, base.Prepare = image.Command, nil
		}
		if image.Args != nil {
			base.Args = image.Args
		}
		if image.Dir != "" {
			base.Dir = image.Dir
		}
		env := map[string]string{}
		maps.Copy(env, base.Env)
		maps.Copy(env, image.Env)
		base.Env = env
	}
	return merged
}

// Load reads a user's map. Only the built-in repositories may omit the command.
func Load(path string, builtIn []string) (Map, error) {
	var file struct {
		Images Map `yaml:"images"`
	}
	source, err := yamlfile.Read(path, &file)
	if err != nil {
		return nil, err
	} else if len(file.Images) > maxImages {
		return nil, fmt.Errorf("%s lists more than %d images", path, maxImages)
	}
	for i := range file.Images {
		if err := file.Images.Resolve(i, filepath.Dir(path), builtIn); err != nil {
			return nil, fmt.Errorf("%s: %w", source.Position("images", i), err)
		}
	}
	return file.Images, nil
}

// Resolve checks one of a user's entries, whose paths start at a folder.
func (m Map) Resolve(i int, folder string, builtIn []string) error {
	switch image := &m[i]; {
	case image.Match == "":
		return errors.New(`an image needs "match", its repository`)
	case m.index(image.Match) < i:
		return fmt.Errorf("%s is mapped twice; keep one entry", image.Match)
	case image.Archive != "":
		return image.resolveArchive(folder)
	case len(image.Command) == 0 && (image.Command != nil || !slices.Contains(builtIn, Repository(image.Match))):
		return fmt.Errorf(`%s needs "command", the program that stands for the image, or "archive"`, image.Match)
	default:
		return image.resolvePaths(folder)
	}
}

func (image *Image) resolveArchive(base string) error {
	if image.Command != nil || image.Dir != "" || image.Reads != nil {
		return fmt.Errorf(`%s has "archive", so it takes no "command", "dir" or "reads"`, image.Match)
	}
	image.Archive = from(base, image.Archive)
	if _, err := os.Stat(image.Archive); err != nil {
		return fmt.Errorf(`"archive" of %s cannot be read: %w; docker save writes one`, image.Match, err)
	}
	return nil
}

func from(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

// resolvePaths makes paths absolute, since a pod has neither the user's folder nor their PATH.
func (image *Image) resolvePaths(base string) error {
	for i, path := range image.Reads {
		image.Reads[i] = from(base, path)
		if _, err := os.Stat(image.Reads[i]); err != nil {
			return fmt.Errorf(`"reads" of %s: %w`, image.Match, err)
		}
	}
	if image.Dir != "" {
		image.Dir = from(base, image.Dir)
		if info, err := os.Stat(image.Dir); err != nil || !info.IsDir() {
			return fmt.Errorf(`"dir" of %s is not a folder: %s`, image.Match, image.Dir)
		}
	}
	if image.Command == nil {
		return nil
	}
	program := image.Command[0]
	if strings.Contains(program, "/") {
		program = from(base, program)
	}
	found, err := exec.LookPath(program)
	if err != nil {
		return fmt.Errorf(`"command" of %s cannot run: %w`, image.Match, err)
	}
	image.Command[0] = found
	return nil
}
