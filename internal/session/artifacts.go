package session

import (
	"fmt"
	"os"
	"sync"

	"github.com/gofrs/flock"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// claims holds the locks of this process's artifacts folders, until it ends.
var claims sync.Map

// Begin claims an artifacts folder, and replaces its reports by red ones.
func Begin(dir string) error {
	if err := Claim(dir); err != nil {
		return err
	}
	// Those that are ours turn red even beside one that is not.
	if err := report.Begin(dir); err != nil {
		if foreign := report.CheckFolder(dir); foreign != nil {
			return fmt.Errorf("E2E_ARTIFACTS: %w", foreign)
		}
		return fmt.Errorf("E2E_ARTIFACTS: %w; name a folder that can be written", err)
	}
	return nil
}

// Claim refuses a folder that another run writes to, since either's reports would replace the other's.
func Claim(dir string) error {
	_ = os.MkdirAll(dir, 0o755) // writing the reports says what is wrong with it
	lock, _ := claims.LoadOrStore(dir, flock.New(dir, flock.SetFlag(os.O_RDONLY)))
	if held, err := lock.(*flock.Flock).TryLock(); !held && err == nil {
		return fmt.Errorf("another run writes its reports to %s; wait for it, or name another folder in --artifacts or E2E_ARTIFACTS", dir)
	}
	return nil
}
