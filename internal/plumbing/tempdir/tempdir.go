// Package tempdir tells when the temporary folder is full. The programs that fail for it cannot say so, since their logs are there too.
package tempdir

import (
	"fmt"
	"os"
	"syscall"
)

// A sandbox needs about this much. It has given that back by the time that a failure is shown.
const (
	neededBytes = 256 << 20
	neededFiles = 1000
)

// Shortage gives a sentence to add to a failure, or "" if the temporary folder has room.
func Shortage() string {
	var disk syscall.Statfs_t
	if syscall.Statfs(os.TempDir(), &disk) != nil {
		return ""
	}
	return shortage(os.TempDir(), disk)
}

func shortage(dir string, disk syscall.Statfs_t) string {
	const sentence = "The cause may be that no space is left in the temporary folder %s, which has room for %s. Free some, or set TMPDIR to another folder."
	free := disk.Bavail * uint64(disk.Bsize)
	switch { // some file systems count neither blocks nor files
	case disk.Blocks > 0 && free < neededBytes:
		return fmt.Sprintf(sentence, dir, fmt.Sprint(free>>20, " MiB"))
	case disk.Files > 0 && disk.Ffree < neededFiles:
		return fmt.Sprintf(sentence, dir, fmt.Sprint(disk.Ffree, " files"))
	}
	return ""
}
