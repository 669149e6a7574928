package tools

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

func TestPruneTellsOurDownloadsFromAUsersFolders(t *testing.T) {
	g, cache := NewWithT(t), &Cache{dir: t.TempDir()}
	markInUse(cache.dir)
	create := func(names ...string) {
		for _, name := range names {
			g.Expect(textfile.Write(cache.Path(name), nil)).To(Succeed())
		}
	}
	theirs := []string{"images/holiday.jpg", "uv/wheel", "backup-2024010112/dump", "backup-2024010112.lock"}
	create(theirs...)
	cache.downloadsOf("uv")
	cache.downloadsOf("mamba")
	const image = "images/0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef.root"
	create("mamba/package", "mamba.lock", image+"/bin/sh", "siblings-0123456789/"+completeMarker, "siblings-0123456789.lock")

	g.Expect(cache.Prune(t.Context(), false)).To(ConsistOf("mamba", image, "siblings-0123456789"))
	g.Expect(cache.Path(image)).NotTo(BeAnExistingFile())
	for _, name := range theirs {
		g.Expect(cache.Path(name)).To(BeAnExistingFile())
	}
}
