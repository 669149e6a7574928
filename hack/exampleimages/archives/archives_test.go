package archives

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func read(g Gomega, file string) string {
	text, err := os.ReadFile(filepath.Join("../../..", file))
	g.Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func TestTheExampleNamesTheImagesThatAreBuilt(t *testing.T) {
	g := NewWithT(t)
	for file, archive := range map[string]Archive{"database": Postgres, "migration": Postgres, "cache": Redis, "server": Lending} {
		g.Expect(read(g, "examples/library/k8s/"+file+".yaml")).To(ContainSubstring("image: " + archive.Name() + "\n"))
	}
}

func TestThePinsAreWhatTheExampleAsksFor(t *testing.T) {
	g := NewWithT(t)
	g.Expect(read(g, "internal/tools/pins/postgres.conda.txt")).To(ContainSubstring("postgresql=" + Postgres.Tag + "."))
	g.Expect(read(g, "internal/tools/pins/redis.conda.txt")).To(ContainSubstring("redis-server=" + Redis.Tag + "."))

	requirements := strings.Fields(read(g, "examples/library/server/requirements.txt"))
	g.Expect(read(g, "internal/tools/pins/library.pypi.txt")).To(HavePrefix("# " + strings.Join(requirements, " ") + "\n"))
}

func TestAFolderIsUpToDateOnlyWithEachFileAndTheSameInputs(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	for _, file := range []string{Postgres.File, Redis.File, Lending.File, MapFile, stampFile} {
		g.Expect(os.WriteFile(filepath.Join(dir, file), []byte("old"), 0o600)).To(Succeed())
	}
	g.Expect(upToDate(dir, "old")).To(BeTrue())
	g.Expect(upToDate(dir, "new")).To(BeFalse())

	g.Expect(os.Remove(filepath.Join(dir, Redis.File))).To(Succeed())
	g.Expect(upToDate(dir, "old")).To(BeFalse())
}
