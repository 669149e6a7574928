package tools

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
)

// It asks the package index, as an installation does.
func TestEachPinnedPackageHasAWheelOnEachPlatform(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs a download")
	}
	g := NewWithT(t)
	cache, err := Open(io.Discard)
	g.Expect(err).NotTo(HaveOccurred())
	python, err := cache.Install(t.Context(), "python")
	g.Expect(err).NotTo(HaveOccurred())
	for _, name := range Names() {
		requirements := pinned(name + ".pypi.txt")
		for _, platform := range []string{"x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "x86_64-apple-darwin", "aarch64-apple-darwin"} {
			if requirements == nil || name == "mutation" { // one of its packages is plain Python with no wheel
				continue
			}
			cmd := cache.uv(python, "pip", "compile", "-", "--python", python.Bin("python"), "--python-platform", platform, "--only-binary=:all:", "--no-header", "--no-annotate")
			cmd.Stdin, cmd.Env = strings.NewReader(strings.Join(requirements, "\n")), append(os.Environ(), "MACOSX_DEPLOYMENT_TARGET=14.0")
			resolved, err := supervisor.Output(t.Context(), cmd)
			g.Expect(err).NotTo(HaveOccurred(), "%s on %s", name, platform)
			for pin := range strings.FieldsSeq(string(resolved)) {
				g.Expect(requirements).To(ContainElement(HavePrefix(pin)), "%s on %s", name, platform)
			}
		}
	}
}

func TestOnlyAmd64InstallsEtcd(t *testing.T) {
	g, lines := NewWithT(t), pinned("control-plane.conda.txt")
	g.Expect(forArchitecture(lines, "amd64")).To(ContainElement("etcd=3.4.16"))
	g.Expect(forArchitecture(lines, "arm64")).To(And(HaveLen(len(lines)-1), Not(ContainElement(HavePrefix("etcd")))))
}

func TestPruneKeepsThePinsAndWhatIsNotOurs(t *testing.T) {
	g, cache := NewWithT(t), &Cache{dir: t.TempDir()}
	markInUse(cache.dir)
	current, _ := (&Cache{dir: cache.dir, wanted: map[string]bool{}}).Install(t.Context(), "agent")
	for _, path := range []string{string(current), string(current) + ".lock", cache.Path("agent-0123456789"), cache.Path("agent-0123456789.lock"), cache.Path("mine-0123456789"), cache.Path("uv")} {
		g.Expect(os.Mkdir(path, 0o700)).To(Succeed())
	}
	other := flock.New(cache.Path("in-use.lock"))
	g.Expect(other.RLock()).To(Succeed())
	g.Expect(cache.Prune(t.Context(), false)).Error().To(MatchError(ContainSubstring("a run or a sandbox uses")))
	g.Expect(other.Close()).To(Succeed())

	g.Expect(cache.Prune(t.Context(), true)).To(ConsistOf("agent-0123456789"))
	g.Expect(cache.Prune(t.Context(), false)).To(ConsistOf("agent-0123456789"))
	g.Expect(os.ReadDir(cache.dir)).To(And(HaveLen(5), Not(ContainElement(HaveField("Name()", HavePrefix("agent-0123456789"))))))
}
