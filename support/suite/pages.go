package suite

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/kaos-acceptance/kaos-acceptance/docs"
	"github.com/kaos-acceptance/kaos-acceptance/support/examples"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Pages lists the example pages: the manual's, or those in E2E_EXAMPLES. Call it in a container's body.
func Pages() []examples.Page {
	pages, _ := findPages() // reported before the first spec
	return pages
}

func pagesFolder() fs.FS {
	if dir := process.settings.Examples; dir != "" {
		return os.DirFS(dir)
	}
	own, _ := fs.Sub(docs.Examples, "examples") // a valid name
	return own
}

func findPages() ([]examples.Page, error) {
	pages, err := examples.Find(pagesFolder())
	if err != nil {
		return nil, fmt.Errorf("E2E_EXAMPLES: %w", err)
	} else if len(pages) == 0 {
		return nil, fmt.Errorf("E2E_EXAMPLES: no Markdown page in %s has jupytext front matter or a bash fence", process.settings.Examples)
	}
	return pages, nil
}

// RunPage runs a page in a copy of its folder, with a namespace and a kubeconfig of its own.
func RunPage(ctx context.Context, page examples.Page) error {
	namespace := extraNamespace(ctx)
	scratch := ginkgo.GinkgoT().TempDir()
	work, kubeconfig := filepath.Join(scratch, "pages"), filepath.Join(scratch, "kubeconfig")
	var port int
	setUp(func() {
		gomega.Expect(os.CopyFS(work, pagesFolder())).To(gomega.Succeed())
		gomega.Expect(writePrivateKubeconfig(kubeconfig, namespace.Name)).To(gomega.Succeed())
		free, err := net.Listen("tcp", "127.0.0.1:0")
		gomega.Expect(err).NotTo(gomega.HaveOccurred())
		port = free.Addr().(*net.TCPAddr).Port
		gomega.Expect(free.Close()).To(gomega.Succeed())
	})
	gatewayURL, stop := process.gateway.ServeLocally()
	defer stop()

	noProxy := "127.0.0.1,localhost," + os.Getenv("NO_PROXY")
	return page.Run(ctx, examples.Setting{
		Dir: filepath.Join(work, filepath.Dir(page.Name)), Limit: timeouts.Page, Progress: ginkgo.GinkgoWriter,
		Env: []string{
			"KUBECONFIG=" + kubeconfig, "NAMESPACE=" + namespace.Name, "GATEWAY_URL=" + gatewayURL, fmt.Sprint("FREE_PORT=", port),
			"NO_PROXY=" + noProxy, "no_proxy=" + noProxy, "KUBECACHEDIR=" + filepath.Join(scratch, "kube-cache"),
		},
	})
}

// writePrivateKubeconfig keeps only the run's context, so a page can switch namespaces and reach no other cluster.
func writePrivateKubeconfig(path, namespace string) error {
	config, err := process.info.Access.Loader().RawConfig()
	if err != nil {
		return err
	}
	config.CurrentContext = process.info.Access.Context
	if err := clientcmdapi.MinifyConfig(&config); err != nil {
		return err
	}
	config.Contexts[config.CurrentContext].Namespace = namespace
	return clientcmd.WriteToFile(config, path)
}
