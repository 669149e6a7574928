// Package fswatch waits for files to be saved.
package fswatch

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settling is how long nothing more must be written, so that no file is read half saved.
const settling = 100 * time.Millisecond

// A Watcher hears of changes from its first Add until it is closed.
type Watcher struct{ *fsnotify.Watcher }

// New watches nothing yet.
func New() (Watcher, error) {
	w, err := fsnotify.NewWatcher()
	if err != nil {
		err = fmt.Errorf("--watch cannot watch files: %w", err)
	}
	return Watcher{w}, err
}

// Add watches files, and folders with those under them. Editors replace a file, so it watches the file's folder.
func (w Watcher) Add(paths ...string) error {
	for _, path := range paths {
		folders := []string{filepath.Dir(path)}
		if target, err := filepath.EvalSymlinks(path); err == nil {
			folders = append(folders, filepath.Dir(target))
		}
		_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return nil //nolint:nilerr // a file, or what is gone
			} else if name != "." && strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{"node_modules", "__pycache__"}, entry.Name()) {
				return fs.SkipDir
			}
			folders = append(folders, filepath.Join(path, name))
			return nil
		})
		for _, folder := range folders {
			if err := w.Watcher.Add(folder); err != nil && !os.IsNotExist(err) {
				return fmt.Errorf("--watch cannot watch %s: %w", folder, err)
			}
		}
	}
	return nil
}

// Next returns once something may have changed, or the context has ended.
func (w Watcher) Next(ctx context.Context) {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-settled:
			return
		case <-w.Errors: // events were lost
		case <-w.Events:
		}
		settled = time.After(settling)
	}
}
