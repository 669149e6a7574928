package target

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

const (
	defaultGatewayURL = "http://localhost:80"
	defaultURLTimeout = 2 * time.Second
)

// reachGateway settles the gateway's URL. path is a route whose backend has no pod, unless the run visits an agent that is deployed.
func (t *Target) reachGateway(ctx context.Context, name types.NamespacedName, path string) error {
	if t.Gateway.URL != "" {
		return t.checkGateway(ctx, t.Gateway, path)
	}
	if tools.InImage() {
		return t.reachFromInside(ctx, name, path)
	}
	// Whatever listens on port 80 gets no token until it has shown itself to be the gateway.
	brief, cancel := context.WithTimeout(ctx, defaultURLTimeout)
	defer cancel()
	local := gateway.Config{URL: defaultGatewayURL, Host: t.Gateway.Host}
	if t.checkGateway(brief, local, path) == nil {
		t.Gateway.URL = defaultGatewayURL
		return nil
	}

	forward, err := startPortForward(ctx, t.client, name)
	if err != nil {
		return fmt.Errorf("nothing answers at %s, and no port-forward to the gateway is possible: %w; set GATEWAY_URL", defaultGatewayURL, err)
	}
	t.closers = append(t.closers, func(context.Context) error { return forward.Close() })
	t.Gateway.URL, t.Forwarded = "http://"+forward.Addr().String(), true
	t.Name += ", through a port-forward to Service " + forward.service.Namespace + "/" + forward.service.Name
	return t.checkGateway(ctx, t.Gateway, path)
}

// reachFromInside is for a Job, which can call the gateway's Service, or else its address.
func (t *Target) reachFromInside(ctx context.Context, name types.NamespacedName, path string) error {
	var found gatewayv1.Gateway
	if service, err := findGatewayService(ctx, t.client, name); err == nil {
		ports := service.Spec.Ports
		port := ports[max(0, slices.IndexFunc(ports, func(port corev1.ServicePort) bool { return port.Port == 80 }))].Port
		t.Gateway.URL = fmt.Sprintf("http://%s.%s.svc:%d", service.Name, service.Namespace, port)
	} else if t.client.Get(ctx, name, &found) == nil && len(found.Status.Addresses) > 0 {
		t.Gateway.URL = "http://" + net.JoinHostPort(found.Status.Addresses[0].Value, fmt.Sprint(found.Spec.Listeners[0].Port))
	} else {
		return fmt.Errorf("the Job finds no address of the Gateway %s: %w; set GATEWAY_URL to one that a pod can reach", name, err)
	}
	return t.checkGateway(ctx, t.Gateway, path)
}

// checkGateway wants a server error for the route, since only a gateway that knows it has a reason for one,
// and none for a path without a route, which a broken proxy would answer alike.
func (t *Target) checkGateway(ctx context.Context, config gateway.Config, path string) error {
	client, err := gateway.New(config, t.Limits)
	if err != nil {
		return err
	}
	return cluster.Until(ctx, func(ctx context.Context) error {
		response, err := client.Route(path).Get(retry.Never(ctx), "")
		if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
			return cluster.Hopeless(fmt.Errorf("the gateway's certificate is not trusted: %w; set E2E_GATEWAY_CA, or E2E_GATEWAY_HOST for its name", err))
		} else if err != nil {
			unreachable := fmt.Errorf("the gateway cannot be reached at %s: %w; correct GATEWAY_URL, or unset it to get a port-forward", config.URL, err)
			if errors.Is(err, syscall.ECONNREFUSED) {
				return cluster.Hopeless(unreachable)
			}
			return unreachable
		}
		if refusal := refusal(response.Status, response.Location); refusal != "" {
			return cluster.Hopeless(fmt.Errorf("the gateway at %s %s; put a valid bearer token in the file that E2E_GATEWAY_TOKEN_FILE names", config.URL, refusal))
		}
		if t.settings.Visit != "" && response.Status == http.StatusOK && strings.Contains(response.Body, strconv.Quote(t.settings.Visit)) {
			return nil // the agent has given its name
		} else if response.Status < http.StatusInternalServerError {
			return fmt.Errorf("%s answers %d for a route that the Gateway has accepted, so its host or its path is wrong; check GATEWAY_URL and E2E_GATEWAY_HOST",
				config.URL, response.Status)
		}
		if response, err = client.Route("/absent"+path).Get(retry.Never(ctx), ""); response.Status >= http.StatusInternalServerError {
			return fmt.Errorf("the gateway at %s fails for every path: %s; check the gateway's pods, and any proxy in front of it", config.URL, response.GomegaString())
		}
		return err
	})
}
