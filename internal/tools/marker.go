package tools

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

// completeMarker lists what an installation had when it ended. That of an earlier release is empty.
const completeMarker = ".complete"

// complete is false for a folder that was never finished, or that has since lost a program or a package.
func (p Prefix) complete() bool {
	listed, err := os.ReadFile(filepath.Join(string(p), completeMarker))
	if err != nil {
		return false
	} else if len(listed) == 0 {
		programs, _ := fs.Glob(os.DirFS(string(p)), "bin/*")
		if slices.ContainsFunc(programs, p.lacks) || len(p.contents()) == 0 {
			return false
		}
		_ = p.markComplete() // a cache that cannot be written serves all the same
		return true
	}
	return !slices.ContainsFunc(strings.Split(string(listed), "\n"), p.lacks)
}

func (p Prefix) markComplete() error {
	return textfile.Write(filepath.Join(string(p), completeMarker), []byte(strings.Join(p.contents(), "\n")))
}

func (p Prefix) contents() (names []string) {
	for _, pattern := range []string{"[^.]*", "bin/[^_]*", "lib/python*/site-packages/[^_]*"} { // Python's caches come and go
		found, _ := fs.Glob(os.DirFS(string(p)), pattern)
		names = append(names, slices.DeleteFunc(found, p.lacks)...)
	}
	return names
}

func (p Prefix) lacks(name string) bool {
	info, err := os.Stat(filepath.Join(string(p), name))
	return err != nil || !info.IsDir() && info.Size() == 0
}
