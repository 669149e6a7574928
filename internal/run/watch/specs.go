package watch

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
)

var (
	// specFolders hold what a spec's author edits. All of it is compiled into the program.
	specFolders    = []string{"acceptance", "manifests", "support", "docs/examples"}
	specExtensions = []string{".go", ".yaml", ".py", ".md"}
)

// The Makefile has the compiler's flags, with which Go's cache was filled. This target of its writes that program.
const (
	buildTarget  = "watched"
	builtProgram = "bin/kaos-acceptance-watched"
)

// specSources are the files of the specs, in the checkout that this program was built from. Without one, root is "".
type specSources struct {
	root string
	// program has the specs as they were at the state built. It is "" for the running one.
	program, built string
}

func ownSpecSources() specSources {
	build, known := debug.ReadBuildInfo()
	self, _ := os.Executable()
	info, err := os.Stat(self)
	// Any other main package has specs of its own, which the Makefile would not build.
	if !known || err != nil || !slices.Contains([]string{"kaos-acceptance", "acceptance.test"}, path.Base(build.Path)) {
		return specSources{}
	}
	return specSourcesAt(checkout.BuiltFrom(), info.ModTime())
}

// specSourcesAt is for a running program that was built at that time.
func specSourcesAt(root string, builtAt time.Time) specSources {
	if !checkout.IsAt(root) {
		return specSources{}
	}
	sources := specSources{root: root}
	if state, saved := sources.look(); !saved.After(builtAt) {
		sources.built = state
	}
	return sources
}

func (s *specSources) folders() (folders []string) {
	if s.root == "" {
		return nil
	}
	for _, folder := range specFolders {
		folders = append(folders, filepath.Join(s.root, folder))
	}
	return folders
}

// look gives a text that changes when a file does, and the time at which the last was saved.
func (s *specSources) look() (state string, saved time.Time) {
	var stamps strings.Builder
	for _, folder := range s.folders() {
		_ = filepath.WalkDir(folder, func(file string, _ fs.DirEntry, _ error) error {
			isSource := slices.Contains(specExtensions, filepath.Ext(file)) && !strings.HasPrefix(filepath.Base(file), ".")
			if info, err := os.Stat(file); err == nil && isSource { // the compiler reports one that cannot be read
				fmt.Fprintln(&stamps, file, info.Size(), info.ModTime().UnixNano())
				if info.ModTime().After(saved) {
					saved = info.ModTime()
				}
			}
			return nil
		})
	}
	return stamps.String(), saved
}

// areNewer is true if a file has changed since the last build.
func (s *specSources) areNewer() bool {
	state, _ := s.look()
	return state != s.built
}

// refresh gives the program that has the specs as they now are, which it builds if need be.
func (s *specSources) refresh(ctx context.Context, out io.Writer) (program string, err error) {
	state, _ := s.look()
	if state == s.built {
		return s.program, nil
	}
	fmt.Fprintln(out, "Building the specs")
	build := exec.Command("make", "--no-print-directory", "--directory="+s.root, buildTarget)
	build.Stdout, build.Stderr = out, out
	if err := supervisor.Run(ctx, build); err != nil {
		return "", fmt.Errorf("the specs do not compile: %w", err)
	}
	s.program, s.built = filepath.Join(s.root, builtProgram), state
	return s.program, nil
}
