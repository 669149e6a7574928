package integration

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// operatorFiles writes a chart that names an image, and the program "manager", which runs the stand-in.
func (u user) operatorFiles(image string) {
	u.copyOf("integration/testdata/chart", "chart", sandbox.StandInImage+":1", image)
	u.Expect(os.CopyFS(u.path("chart/crds"), os.DirFS("../internal/sandbox/operator/crds"))).To(Succeed())
	u.write("manager", "#!/bin/sh\nexec "+shell.Quote(filepath.Join(unpacked, "kaos-acceptance"))+" stand-in \"$@\"\n")
}

func TestAWholeReleaseComesFromAChartRepositoryAndARegistry(t *testing.T) {
	takesLong(t)
	t.Parallel()
	u := newUser(t)
	images := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer images.Close()
	charts := httptest.NewServer(http.FileServer(http.Dir(u.path("charts"))))
	defer charts.Close()
	tag, err := name.ParseReference(strings.TrimPrefix(images.URL, "http://") + "/kaos-operator:0.8.4")
	u.Expect(err).NotTo(HaveOccurred())
	u.operatorFiles(tag.String())
	u.shell(fmt.Sprintf(`PATH=%s:$PATH; tar -cf layer.tar manager; sed -i 's/^name:.*/name: kaos-operator/' chart/Chart.yaml
		helm package chart --version 0.8.4 -d charts; rm chart/templates/*; helm package chart --version 0.9.0 -d charts; helm repo index charts`,
		shell.Quote(strings.TrimSpace(u.suite("tools", "helm").succeeds()))))
	layer, err := tarball.LayerFromFile(u.path("layer.tar"))
	u.Expect(err).NotTo(HaveOccurred())
	image, _ := mutate.ConfigFile(empty.Image, &v1.ConfigFile{OS: "linux", Architecture: runtime.GOARCH, Config: v1.Config{Entrypoint: []string{"/manager"}}})
	image, _ = mutate.AppendLayers(image, layer)
	u.Expect(remote.Write(tag, image)).To(Succeed())
	u.write("runner/server.py", "from fastmcp import FastMCP\nmcp = FastMCP('mine')\n")

	u.suite("--kaos=0.8.4", "--chart-repository="+charts.URL, "--python-string=runner", oneQuickSpec).succeeds()
	u.Expect(u.result().Components).To(ContainElements(
		component.Component{Name: component.Operator, Version: "0.8.4", Real: true, Note: tag.String()},
		And(HaveField("Name", component.Agent), HaveField("Version", "0.8.4")), And(HaveField("Name", component.PythonString), HaveField("Real", true)),
	))
	u.Expect(u.suite("--operator=bin/manager", "--kaos=latest").isBadInput()).To(And(ContainSubstring("is no file"), ContainSubstring("is no release")))
}

func TestWatchRunsAgainOnAnEditOfTheRuntimeOrTheOperator(t *testing.T) {
	takesLong(t)
	t.Parallel()
	u := newUser(t)
	u.operatorFiles("kaos-operator:0.8.4")
	installed := shell.Quote(filepath.Dir(strings.TrimSpace(u.suite("tools", "agent").succeeds())))
	// The project's dependencies are the pinned runtime's, so that the edit is the only difference.
	u.shell("mkdir runtime; cp -r " + installed + "/lib/python*/site-packages/{pais,kaos_identity} runtime/")
	pins, _ := os.ReadFile("../internal/tools/pins/agent.pypi.txt")
	var needs []string
	for line := range strings.Lines(string(pins)) {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "pydantic-ai-server") {
			needs = append(needs, fmt.Sprintf("%q", line))
		}
	}
	u.write("runtime/pyproject.toml", "tool.setuptools.packages = ['pais', 'kaos_identity']\n[project]\nname = 'pydantic-ai-server'\nversion = '0.8.4'\ndependencies = ["+strings.Join(needs, ", ")+"]\n")

	watch := u.suite("--watch", "--agent-package=runtime", "--operator=manager", "--chart=chart", "--focus=is an OpenAI completion with the model's words")
	runs := func(count int, last string) {
		t.Helper()
		u.Eventually(func() int { return strings.Count(watch.output(), "\nWatching ") }).Should(Equal(count), watch.output)
		u.Expect(strings.Split(watch.output(), "\nWatching ")[count-1]).To(MatchRegexp(last))
	}
	runs(1, "GREEN: 1 passed")
	u.shell(`sed -i 's/"chat.completion"/"broken"/' runtime/pais/*.py`)
	runs(2, "(?s)Reloaded .*pais.*broken.*RED: ")
	u.shell(`sed -i 's/"broken"/"chat.completion"/' runtime/pais/*.py; sed -i 's/^exec/# edited\nexec/' manager`)
	runs(3, "(?s)Restarting the operator.*GREEN: 1 passed")
	u.Expect(watch.cmd.Process.Signal(os.Interrupt)).To(Succeed())
	watch.succeeds()
}
