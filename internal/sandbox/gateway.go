package sandbox

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/controlplane"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const (
	gatewayClass        = "traefik"
	gatewayPodNamespace = "kaos-gateway-system"
)

var kaosGateway = types.NamespacedName{Namespace: "kaos-system", Name: "kaos-gateway"}

//go:embed gateway.yaml
var gatewayManifest string

// gatewayImage sends Traefik's calls through the pod network, where a defect can change them.
func (s *Sandbox) gatewayImage(found *installed) (images.Image, error) {
	listener, err := s.runtime.Listen()
	if err != nil {
		return images.Image{}, err
	}
	s.network.ServeGateway(listener)
	proxy := "socks5://" + listener.Addr().String()
	return images.Image{
		Match: "traefik", TakesAnyHost: true,
		Command: []string{found.controlPlane.Bin("traefik")},
		Env:     map[string]string{"GOGC": "300", "GOMAXPROCS": halfOfTheCores, "KUBECONFIG": "$(KUBECONFIG)", "HTTP_PROXY": proxy, "http_proxy": proxy},
	}, nil
}

// openDoor serves the gateway on loopback, under a secret path. Other users of the machine and web pages can reach the port too.
func (s *Sandbox) openDoor(gatewayPort int) error {
	port, err := s.ports.Take()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", ports.Address(port))
	if err != nil {
		return err
	}
	secret := rand.Text()
	redact.Add(secret)
	s.GatewayURL = "http://" + ports.Address(port) + "/" + secret
	s.network.Serve(listener, http.StripPrefix("/"+secret, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pods := s.network.PodsIn(gatewayPodNamespace)
		if len(pods) == 0 {
			panic(http.ErrAbortHandler)
		}
		s.network.Forward(w, r, nil, podnet.Endpoint{Pod: pods[0], Port: int32(gatewayPort)})
	})))
	return nil
}

// startGateway runs Traefik, and waits until it has accepted its GatewayClass.
func (s *Sandbox) startGateway(client *cluster.Client, plane *controlplane.Plane, withGateway bool) error {
	port, err := s.ports.Take()
	if err := errors.Join(err, s.openDoor(port)); err != nil {
		return err
	}
	s.ChartValues = []string{"gatewayAPI.gatewayClassName=" + gatewayClass, "gatewayAPI.listenerPort=" + strconv.Itoa(port)}

	// Without a default certificate Traefik makes an RSA key at every change of a route.
	cert := fmt.Sprintf("tls: {stores: {default: {defaultCertificate: {certFile: %q, keyFile: %q}}}}", plane.Cert, plane.Key)
	objects, err := cluster.Decode([]byte(strings.NewReplacer(
		"$PORT", strconv.Itoa(port), "$DEFAULT_CERT", strconv.Quote(cert),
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
