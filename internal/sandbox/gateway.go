package sandbox

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/controlplane"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const (
	gatewayClass        = "traefik"
	gatewayPodNamespace = "kaos-gateway-system"
)

var kaosGateway = types.NamespacedName{Namespace: "kaos-system", Name: "kaos-gateway"}

//go:embed gateway.yaml
var gatewayManifest string

func (s *Sandbox) gatewayImage(found *installed) images.Image {
	return images.Image{
		Match: "traefik", Command: []string{found.controlPlane.Bin("traefik")},
		Env: map[string]string{"GOGC": "300", "GOMAXPROCS": halfOfTheCores, "KUBECONFIG": "$(KUBECONFIG)", "HTTP_PROXY": s.network.SOCKS(), "http_proxy": s.network.SOCKS()},
	}
}

// startGateway runs Traefik, and waits until it has accepted its GatewayClass.
func (s *Sandbox) startGateway(client *cluster.Client, plane *controlplane.Plane, withGateway bool) error {
	port, err := s.ports.Take()
	if err != nil {
		return err
	}
	s.GatewayURL = "http://" + ports.Address(port)
	s.ChartValues = []string{"gatewayAPI.gatewayClassName=" + gatewayClass, "gatewayAPI.listenerPort=" + strconv.Itoa(port)}

	// Without a default certificate Traefik makes an RSA key at every change of a route.
	certFile := filepath.Join(s.Dir, "traefik.yaml")
	cert := fmt.Appendf(nil, "tls: {stores: {default: {defaultCertificate: {certFile: %q, keyFile: %q}}}}", plane.Cert, plane.Key)
	if err := os.WriteFile(certFile, cert, 0o600); err != nil {
		return err
	}
	objects, err := cluster.Decode([]byte(strings.NewReplacer(
		"$PORT", strconv.Itoa(port), "$DEFAULT_CERT", strconv.Quote("--providers.file.filename="+certFile),
	).Replace(gatewayManifest)))
	if err != nil {
		return err
	}
	for _, object := range objects {
		if !withGateway && object.GetName() == kaosGateway.Namespace {
			break
		}
		if err := client.ApplyStrictly(s.life, object); err != nil {
			return fmt.Errorf("creating the gateway: %w", err)
		}
	}
	return wait.PollUntilContextCancel(s.life, 50*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		var class gatewayv1.GatewayClass
		err := client.Get(ctx, types.NamespacedName{Name: gatewayClass}, &class)
		return meta.IsStatusConditionTrue(class.Status.Conditions, string(gatewayv1.GatewayClassConditionStatusAccepted)), err
	})
}
