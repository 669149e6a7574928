package suite

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/support/examples"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// Pages lists the example pages: the manual's, or those in E2E_EXAMPLES. Call it in a container's body.
func Pages() []examples.Page { return own.Pages }

// RunPage runs a page in a copy of its folder, with a namespace and a kubeconfig of its own.
func RunPage(ctx context.Context, page examples.Page) error {
	namespace := extraNamespace(ctx)
	scratch := ginkgo.GinkgoT().TempDir()
	work, kubeconfig := filepath.Join(scratch, "pages"), filepath.Join(scratch, "kubeconfig")
	free, err := net.Listen("tcp", "127.0.0.1:0")
	setUp(err)
	port := free.Addr().(*net.TCPAddr).Port
	setUp(errors.Join(free.Close(), examples.Copy(work, own.PagesFolder()), own.Info.Access.WriteKubeconfig(kubeconfig, namespace.Name)))
	gatewayURL, stop := own.Gateway.ServeLocally()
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
