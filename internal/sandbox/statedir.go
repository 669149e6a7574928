package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

const stateDirPattern = "kaos-sandbox-*"

// claimStateDir makes a private folder for one sandbox, and clears those that killed runs left.
// A folder is in use for as long as its lock is held, which ends with the process.
func claimStateDir() (dir string, release func(), err error) {
	removeStaleStateDirs()
	if dir, err = os.MkdirTemp("", stateDirPattern); err != nil {
		return "", nil, fmt.Errorf("cannot create the sandbox's folder: %w; set TMPDIR to a writable folder", err)
	}
	// The lock gets its name only once it is held, or another start could take the folder for stale.
	lock := flock.New(filepath.Join(dir, "claim"))
	release = func() {
		_ = os.RemoveAll(dir)
		_ = lock.Close()
	}
	if err = lock.Lock(); err == nil {
		err = os.Rename(lock.Path(), filepath.Join(dir, "sandbox.lock"))
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return dir, release, nil
}

func removeStaleStateDirs() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if ours, _ := filepath.Match(stateDirPattern, entry.Name()); !ours || !entry.IsDir() {
			continue
		}
		dir := filepath.Join(os.TempDir(), entry.Name())
		lock := flock.New(filepath.Join(dir, "sandbox.lock"), flock.SetFlag(os.O_RDONLY))
		if stale, _ := lock.TryLock(); stale {
			_ = os.RemoveAll(dir)
			_ = lock.Close()
		}
	}
}
