package lock

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// A File is a scenario's lock as it is stored.
type File struct {
	Path string
	// Text is "" for a file that is missing or blank.
	Text string
	// Lock has no agents if the file is missing or damaged.
	Lock Lock
}

// Open reads a scenario's lock. One that is damaged is an error, unless it is to be replaced.
func Open(s *format.Scenario, replacing bool) (File, error) {
	f := File{Path: s.Path(s.Lock), Text: s.Packed.Lock}
	if err := f.read(replacing); err != nil {
		return f, fmt.Errorf("%s: %w", s.Position("lock"), err)
	}
	return f, nil
}

func (f *File) read(replacing bool) (err error) {
	if f.Text == "" {
		if f.Text, err = textOf(f.Path); err != nil || f.Text == "" {
			return err
		}
	}
	f.Lock, err = Parse(f.Path, f.Text)
	if replacing && isReplaceable(f.Text) {
		return nil
	}
	return err
}

func textOf(path string) (string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file; give the scenario's lock one, such as agents.lock.yaml", path)
	}
	text, err := textfile.Read(path, textfile.MaxBytes)
	if strings.TrimSpace(string(text)) == "" {
		return "", err
	}
	return string(text), err
}

// Save writes a lock in one step, and reports whether the file changed. One that says the same keeps its bytes.
func Save(path string, l Lock) (changed bool, err error) {
	text, err := l.Text()
	if err != nil {
		return false, err
	}
	if len(text) > textfile.MaxBytes {
		return false, fmt.Errorf("the lock would pass the limit of %d MiB; give the agents several scenarios", textfile.MaxBytes>>20)
	}
	if _, err := Parse(path, text); err != nil {
		return false, fmt.Errorf("the lock could not be read back, so it is not written: %w", err)
	}
	now := File{Path: path} // it may have changed since the run began
	if err := now.read(true); err != nil {
		return false, err
	}
	if stored, _ := now.Lock.Text(); stored == text {
		return false, nil
	}
	if strings.Contains(firstBytes(path), "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return true, replace(path, text)
}

func firstBytes(path string) string {
	content, _ := os.ReadFile(path) // it may be new
	return string(content[:min(len(content), 2*len(header))])
}

// replace keeps the file's mode, and a link to it.
func replace(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, statErr := os.Stat(path)
	if err := textfile.Write(path, []byte(text)); err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, err)
	}
	if statErr != nil {
		return nil //nolint:nilerr // it is new
	}
	return os.Chmod(path, old.Mode())
}
