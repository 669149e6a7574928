package oci

import (
	"archive/tar"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
)

const maxLinks = 40

// entryPoint takes that one file out of the image. Nothing else of it is written to disk.
func entryPoint(image v1.Image, shown, cache string) ([]string, error) {
	id, idErr := image.ConfigName()
	config, err := image.ConfigFile()
	if err := errors.Join(idErr, err); err != nil {
		return nil, fmt.Errorf("reading the image %s: %w", shown, err)
	}
	command := slices.Clone(config.Config.Entrypoint)
	if len(command) == 0 {
		command = slices.Clone(config.Config.Cmd)
	}
	if len(command) == 0 {
		return nil, fmt.Errorf("the image %s has no entry point; build it with an ENTRYPOINT", shown)
	}
	inside, err := locate(image, config.Config, command[0])
	if err != nil {
		return nil, fmt.Errorf("the entry point %s of the image %s: %w", command[0], shown, err)
	}

	kept := filepath.Join(cache, id.Hex, path.Base(command[0]))
	draft := kept + "." + rand.Text()
	defer os.Remove(draft)
	err = walk(image, func(name string, _ *tar.Header, content io.Reader) error {
		if name == inside {
			return writeFile(draft, content)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("reading the image %s: %w", shown, err)
	} else if err := checkRuns(draft, "the entry point of "+shown); err != nil {
		return nil, err
	}
	command[0] = kept
	return command, os.Rename(draft, kept)
}

// walk visits the image's files as its layers leave them, by their absolute names.
func walk(image v1.Image, visit func(name string, header *tar.Header, content io.Reader) error) error {
	flat := mutate.Extract(image)
	defer flat.Close()
	for files := tar.NewReader(flat); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, flat) // a layer's error comes after the archive's end
			return err
		} else if err != nil {
			return err
		} else if err := visit(path.Join("/", header.Name), header, files); err != nil {
			return err
		}
	}
}

// locate finds the regular file that a command stands for.
func locate(image v1.Image, config v1.Config, command string) (string, error) {
	headers := map[string]*tar.Header{}
	err := walk(image, func(name string, header *tar.Header, _ io.Reader) error {
		headers[name] = header
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("a layer cannot be read, or has a path that leaves the image: %w", err)
	}
	folders := []string{config.WorkingDir}
	if path.IsAbs(command) {
		folders = []string{""}
	} else if !strings.Contains(command, "/") {
		folders = []string{"/usr/local/bin", "/usr/bin", "/bin"}
		for _, variable := range config.Env {
			if list, found := strings.CutPrefix(variable, "PATH="); found {
				folders = strings.Split(list, ":")
			}
		}
	}
	for _, folder := range folders {
		name, err := follow(headers, folder+"/"+command)
		if header := headers[name]; err != nil || header != nil && header.Typeflag == tar.TypeReg && header.Size <= maxBytes {
			return name, err
		}
	}
	return "", errors.New("the image has no such file, or only a link that leaves the image")
}

// follow resolves links inside the image alone.
func follow(headers map[string]*tar.Header, name string) (string, error) {
	at, rest := "/", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		if at == "/" && rest[0] == ".." {
			return "", errors.New("its path leaves the image")
		}
		next := path.Join(at, rest[0])
		header := headers[next]
		if rest = rest[1:]; header == nil || header.Typeflag != tar.TypeSymlink && header.Typeflag != tar.TypeLink {
			at = next
			continue
		} else if links++; links > maxLinks {
			return "", errors.New("its links form a loop")
		}
		if rest = append(strings.Split(header.Linkname, "/"), rest...); header.Typeflag == tar.TypeLink || path.IsAbs(header.Linkname) {
			at = "/"
		}
	}
	return at, nil
}
