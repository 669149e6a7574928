package tempdir

import (
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFolderIsShortOfBytesOrOfFiles(t *testing.T) {
	g := NewWithT(t)
	g.Expect(shortage("/t", syscall.Statfs_t{Bsize: 1 << 20, Blocks: 900, Bavail: 3})).To(MatchRegexp("no space .* /t, .* 3 MiB.*TMPDIR"))
	g.Expect(shortage("/t", syscall.Statfs_t{Bsize: 1 << 20, Blocks: 900, Bavail: 800, Files: 9000})).To(ContainSubstring("0 files"))
	g.Expect(shortage("/t", syscall.Statfs_t{Bsize: 1 << 20, Blocks: 900, Bavail: 800})).To(BeEmpty())
	g.Expect(shortage("/t", syscall.Statfs_t{})).To(BeEmpty())
}
