package textfile

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// Write replaces a file in one step, so that two runs never leave a mixture.
func Write(path string, content []byte) error { return write(path, content, 0o644) }

// WritePrivate is Write for a file that only its owner may read.
func WritePrivate(path string, content []byte) error { return write(path, content, 0o600) }

// WriteJSON is Write for a value.
func WriteJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return Write(path, text)
}

func write(path string, content []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
