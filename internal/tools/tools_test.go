package tools

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

func TestAnInterruptedInstallationIsRedone(t *testing.T) {
	g := NewWithT(t)
	var progress bytes.Buffer
	cache := &Cache{dir: t.TempDir(), progress: &progress}
	leave := func(file string, outcome error) func(context.Context, Prefix) error {
		return func(_ context.Context, prefix Prefix) error {
			return errors.Join(os.MkdirAll(prefix.Bin(file), 0o755), outcome)
		}
	}

	_, err := cache.ensure(t.Context(), "tool", "1", leave("half", context.Canceled))
	g.Expect(err).To(MatchError(ContainSubstring("installing tool")))
	prefix, err := cache.ensure(t.Context(), "tool", "1", leave("whole", nil))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadDir(prefix.BinDir())).To(HaveExactElements(HaveField("Name()", "whole")))
	g.Expect(progress.String()).To(ContainSubstring("Installing tool"))

	g.Expect(cache.ensure(t.Context(), "tool", "1", leave("again", errors.New("needs no network now")))).To(Equal(prefix))
	g.Expect(cache.ensure(t.Context(), "tool", "2", leave("newer", nil))).NotTo(Equal(prefix))
}

func TestAToolThatIsEmptyOrGoneIsInstalledAgain(t *testing.T) {
	g, cache, installations := NewWithT(t), &Cache{dir: t.TempDir(), progress: io.Discard}, 0
	ensure := func() Prefix {
		prefix, err := cache.ensure(t.Context(), "tool", "1", func(_ context.Context, prefix Prefix) error {
			installations++
			return errors.Join(textfile.Write(prefix.Bin("tool"), []byte("#!")), textfile.Write(prefix.Bin("other"), []byte("#!")))
		})
		g.Expect(err).NotTo(HaveOccurred())
		return prefix
	}
	for _, harm := range []func(string) error{os.Remove, func(path string) error { return os.Truncate(path, 0) }} {
		g.Expect(harm(ensure().Bin("tool"))).To(Succeed())
		g.Expect(os.ReadFile(ensure().Bin("tool"))).To(BeEquivalentTo("#!"))
	}
	g.Expect(os.Truncate(filepath.Join(string(ensure()), completeMarker), 0)).To(Succeed()) // as an earlier release leaves it
	ensure()
	g.Expect(installations).To(Equal(3))
}

func TestSimultaneousRunsInstallOnce(t *testing.T) {
	dir := t.TempDir()
	var installations atomic.Int32
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			_, err := (&Cache{dir: dir, progress: io.Discard}).ensure(t.Context(), "tool", "1", func(_ context.Context, prefix Prefix) error {
				installations.Add(1)
				time.Sleep(50 * time.Millisecond)
				return os.MkdirAll(prefix.BinDir(), 0o755)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	NewWithT(t).Expect(installations.Load()).To(BeEquivalentTo(1))
}

func TestADownloadMustMatchItsChecksum(t *testing.T) {
	g := NewWithT(t)
	checksum := fmt.Appendf(nil, "%x\n", sha256.Sum256([]byte("genuine")))
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{
		"good": {Data: []byte("genuine")}, "good.sha256": {Data: checksum}, "bad": {Data: []byte("altered")}, "bad.sha256": {Data: checksum},
	}))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "bin", "program")

	g.Expect(downloadVerified(t.Context(), server.URL+"/bad", path)).To(MatchError(ContainSubstring("does not match")))
	g.Expect(path).NotTo(BeAnExistingFile())
	g.Expect(downloadVerified(t.Context(), server.URL+"/good", path)).To(Succeed())
	g.Expect(os.ReadFile(path)).To(BeEquivalentTo("genuine"))
}

func TestVersionsComeFromWhatIsInstalled(t *testing.T) {
	g := NewWithT(t)
	prefix := Prefix(filepath.Join(t.TempDir(), "a [b]"))
	g.Expect(os.CopyFS(string(prefix), fstest.MapFS{
		"conda-meta/kubernetes-server-1.34.3-h1_0.json":                     {},
		"lib/python3.12/site-packages/pydantic_ai_server-0.8.4.dist-info/x": {},
	})).To(Succeed())

	g.Expect(prefix.Version("kubernetes-server")).To(Equal("1.34.3"))
	g.Expect(prefix.Version("pydantic-ai-server")).To(Equal("0.8.4"))
	g.Expect(prefix.Version("pydantic-ai")).To(BeEmpty())
}

func TestEveryRequirementIsPinned(t *testing.T) {
	lists, _ := pins.ReadDir("pins")
	for _, list := range lists {
		NewWithT(t).Expect(pinned(list.Name())).To(HaveEach(MatchRegexp(`^[\w.-]+(==?\d[^/]*|@\d\S+ sha512-\S+)$`)), list.Name())
	}
}
