// Package owned notes which files of a folder the suite has made, so that it never replaces or removes a user's.
package owned

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// listName is the file in the folder that has their names, one a line.
const listName = ".kaos-acceptance-files"

// Has reports whether the suite has claimed that file or folder in dir.
func Has(dir, name string) bool { return slices.Contains(names(dir), name) }

func names(dir string) []string {
	list, _ := os.ReadFile(filepath.Join(dir, listName)) // without one, nothing is ours
	return strings.FieldsFunc(string(list), func(c rune) bool { return c == '\n' })
}

// Check refuses each name that is taken by something that the suite did not make.
func Check(dir string, wanted ...string) (problems error) {
	for _, name := range wanted {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil && !Has(dir, name) {
			problems = errors.Join(problems, fmt.Errorf("%s is in the way, and is not known as the suite's own; move or delete it", path))
		}
	}
	return problems
}

// Claim is Check, and then notes the names as the suite's. Call it before making, replacing or removing them.
func Claim(dir string, wanted ...string) error {
	if err := errors.Join(Check(dir, wanted...), os.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	added := ""
	for _, name := range wanted {
		if !Has(dir, name) {
			added += name + "\n"
		}
	}
	if added == "" {
		return nil
	}
	list, err := os.OpenFile(filepath.Join(dir, listName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = list.WriteString(added)
	return errors.Join(err, list.Close())
}

// Clear removes the files that were claimed in dir, and dir itself if nothing else is in it.
func Clear(dir string) {
	claimed := names(dir)
	if len(claimed) == 0 {
		return
	}
	for _, name := range append(claimed, listName) {
		_ = os.Remove(filepath.Join(dir, filepath.Base(name))) // not all were made
	}
	_ = os.Remove(dir)
}
