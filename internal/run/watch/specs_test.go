package watch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

func TestTheSpecsAreBuiltAgainOnlyAfterOneOfTheirFilesHasChanged(t *testing.T) {
	g, root := NewWithT(t), filepath.Join(t.TempDir(), "a checkout")
	write := func(file, text string) {
		g.Expect(textfile.Write(filepath.Join(root, file), []byte(text))).To(Succeed())
	}
	write("acceptance/chat.go", "first")
	g.Expect(specSourcesAt(root, time.Time{})).To(BeZero(), "it is no checkout yet")
	g.Expect(os.Symlink(filepath.Join(checkout.Root(), "go.mod"), filepath.Join(root, "go.mod"))).To(Succeed())
	write("Makefile", buildTarget+":\n\t@! grep -H mistake acceptance/*.go && mkdir -p bin && cat acceptance/*.go >"+builtProgram+"\n")

	stale := specSourcesAt(root, time.Now().Add(-time.Hour))
	g.Expect(stale.areNewer()).To(BeTrue(), "a spec was saved after the running program was built")

	var out strings.Builder
	sources := specSourcesAt(root, time.Now().Add(time.Hour))
	for _, other := range []string{"acceptance/.chat.go.swp", "acceptance/.#chat.go", "acceptance/chat.go~", "internal/run/run.go"} {
		write(other, "any")
	}
	g.Expect(sources.refresh(t.Context(), &out)).To(BeEmpty())
	g.Expect(out.String()).To(BeEmpty())

	write("acceptance/chat.go", "a mistake")
	g.Expect(sources.refresh(t.Context(), &out)).Error().To(MatchError(ContainSubstring("do not compile")))
	g.Expect(out.String()).To(ContainSubstring("acceptance/chat.go:a mistake"))
	g.Expect(sources.areNewer()).To(BeTrue(), "no run may have the old specs")

	write("acceptance/chat.go", "second")
	program, err := sources.refresh(t.Context(), &out)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(program)).To(BeEquivalentTo("second"))
	g.Expect(sources.areNewer()).To(BeFalse())

	write("manifests/agent/new.yaml", "any")
	g.Expect(sources.areNewer()).To(BeTrue())
}
