package sandbox

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
)

func TestPodsImportAFoldersOwnPackagesWhateverWasInstalled(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	const installed = "agent/lib/python3.12/site-packages/"
	g.Expect(os.CopyFS(dir, fstest.MapFS{
		installed + "pais/__init__.py":        {Data: []byte("published")},
		installed + "kaos_memory/__init__.py": {Data: []byte("published")},
		"project/src/pais/__init__.py":        {Data: []byte("mine")},
	})).To(Succeed())

	g.Expect(fillSource(filepath.Join(dir, "source"), tools.Prefix(filepath.Join(dir, "agent")), filepath.Join(dir, "project"))).To(Succeed())
	for file, want := range map[string]string{"source/pais": "mine", "source/kaos_memory": "published", installed + "pais": "published"} {
		g.Expect(os.ReadFile(filepath.Join(dir, file, "__init__.py"))).To(BeEquivalentTo(want), file)
	}
}
