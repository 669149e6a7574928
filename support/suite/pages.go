package suite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/onsi/ginkgo/v2"
	"golang.org/x/net/http/httpproxy"

	"github.com/kaos-acceptance/kaos-acceptance/internal/pages"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// Pages lists the example pages: the manual's, or those in E2E_EXAMPLES. Call it in a container's body.
func Pages() []pages.Page { return own.Pages }

// RunPage runs a page in a copy of its folder, with a namespace and a kubeconfig of its own.
// The spec needs capability.Namespaces.
func RunPage(ctx context.Context, page pages.Page) error {
	setting, stop := terminal(extraNamespace(ctx))
	defer stop()
	worker.SetUp(pages.Copy(setting.Dir, own.PagesFolder()))
	setting.Dir = filepath.Join(setting.Dir, filepath.Dir(page.Name))
	return page.Run(ctx, setting)
}

// Kaos runs the kaos CLI in this process's namespace. An argument $FREE_PORT is a free local port.
// What the command creates is not removed, so one that does needs KaosApart.
func Kaos(ctx context.Context, args ...string) pages.Outcome {
	return kaos(ctx, own.Namespace, args)
}

// CommonKaos is Kaos in the namespace of Common.
func CommonKaos(ctx context.Context, args ...string) pages.Outcome {
	return kaos(ctx, own.Common.Namespace, args)
}

// KaosApart gives a Kaos that runs in a new namespace, for which an argument $NAMESPACE stands. The spec needs capability.Namespaces.
func KaosApart(ctx context.Context) func(args ...string) pages.Outcome {
	namespace := extraNamespace(ctx)
	return func(args ...string) pages.Outcome { return kaos(ctx, namespace, args) }
}

func kaos(ctx context.Context, namespace *cluster.Namespace, args []string) pages.Outcome {
	setting, stop := terminal(namespace)
	defer stop()
	outcome, err := pages.Kaos(ctx, setting, args...)
	worker.Must(err)
	return outcome
}

// terminal gives what a user's shell would have: a folder, a kubeconfig for the namespace, and the way to the gateway.
func terminal(namespace *cluster.Namespace) (pages.Setting, func()) {
	scratch := ginkgo.GinkgoT().TempDir()
	kubeconfig := filepath.Join(scratch, "kubeconfig")
	port, err := own.Ports.Take()
	worker.SetUp(errors.Join(err, own.Info.Access.WriteKubeconfig(kubeconfig, namespace.Name)))
	ginkgo.DeferCleanup(own.Ports.Release, port)
	gatewayURL, stop := own.Gateway.ServeLocally()

	noProxy := "127.0.0.1,localhost," + httpproxy.FromEnvironment().NoProxy
	return pages.Setting{
		Dir: filepath.Join(scratch, "pages"), Limit: Limits().Page, Progress: ginkgo.GinkgoWriter,
		Env: []string{
			"KUBECONFIG=" + kubeconfig, "NAMESPACE=" + namespace.Name, "GATEWAY_URL=" + gatewayURL, fmt.Sprint("FREE_PORT=", port),
			"NO_PROXY=" + noProxy, "no_proxy=" + noProxy, "KUBECACHEDIR=" + filepath.Join(scratch, "kube-cache"),
		},
	}, stop
}
