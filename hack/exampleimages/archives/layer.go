package archives

import (
	"archive/tar"
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// A layer collects files by their absolute paths in the image. Its methods keep their errors for pack.
type layer struct {
	entries map[string]entry
	err     error
}

type entry struct {
	header  tar.Header
	content []byte
}

func newLayer() *layer { return &layer{entries: map[string]entry{}} }

// add also adds the folders above name that the layer lacks.
func (l *layer) add(name string, header tar.Header, content []byte) {
	parent := path.Dir(name)
	if _, found := l.entries[parent]; !found && parent != "/" {
		l.dir(parent, 0o755, 0)
	}
	header.Name = strings.TrimPrefix(name, "/")
	header.Size = int64(len(content))
	if header.Typeflag == tar.TypeDir {
		header.Name += "/"
	}
	l.entries[name] = entry{header, content}
}

func (l *layer) dir(name string, mode int64, owner int) {
	l.add(name, tar.Header{Typeflag: tar.TypeDir, Mode: mode, Uid: owner, Gid: owner}, nil)
}

func (l *layer) file(name string, mode int64, content string) {
	l.add(name, tar.Header{Typeflag: tar.TypeReg, Mode: mode}, []byte(content))
}

func (l *layer) symlink(name, target string) {
	l.add(name, tar.Header{Typeflag: tar.TypeSymlink, Mode: 0o777, Linkname: target}, nil)
}

// copyFile follows a link. Any user can read the copy, whatever the umask was.
func (l *layer) copyFile(name, source string) {
	info, statErr := os.Stat(source)
	content, readErr := os.ReadFile(source)
	if statErr != nil || readErr != nil {
		l.err = errors.Join(l.err, statErr, readErr)
		return
	}
	// Python's bytecode is valid only while its source keeps this second, and tar would round it.
	header := tar.Header{Typeflag: tar.TypeReg, Mode: 0o644, ModTime: info.ModTime().Truncate(time.Second)}
	if info.Mode()&0o100 != 0 {
		header.Mode = 0o755
	}
	l.add(name, header, content)
}

// copyTree keeps links. It leaves out what a pattern matches, either by its path under source or by its own name.
func (l *layer) copyTree(name, source string, leaveOut ...string) {
	err := fs.WalkDir(os.DirFS(source), ".", func(relative string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		unwanted := matchesAny(leaveOut, relative) || matchesAny(leaveOut, found.Name())
		switch {
		case unwanted && found.IsDir():
			return fs.SkipDir
		case unwanted || found.IsDir():
			return nil
		case found.Type() == fs.ModeSymlink:
			target, err := os.Readlink(filepath.Join(source, relative))
			l.symlink(path.Join(name, relative), target)
			return err
		default:
			l.copyFile(path.Join(name, relative), filepath.Join(source, relative))
			return nil
		}
	})
	l.err = errors.Join(l.err, err)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// pack does not compress, as docker save does not.
func (l *layer) pack() (v1.Layer, error) {
	if l.err != nil {
		return nil, l.err
	}
	var packed bytes.Buffer
	files := tar.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(l.entries)) {
		e := l.entries[name]
		if err := files.WriteHeader(&e.header); err != nil {
			return nil, err
		}
		if _, err := files.Write(e.content); err != nil {
			return nil, err
		}
	}
	if err := files.Close(); err != nil {
		return nil, err
	}
	return static.NewLayer(packed.Bytes(), types.DockerUncompressedLayer), nil
}
