package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// A portForward gives each local connection a tunnel of its own. One reset therefore
// cannot end the others, and the next connection finds the gateway's current pod.
type portForward struct {
	net.Listener
	client  *cluster.Client
	service corev1.Service
	backend atomic.Pointer[backend]
}

type backend struct {
	pod  string
	port int32
}

func startPortForward(ctx context.Context, c *cluster.Client, gateway types.NamespacedName) (*portForward, error) {
	service, err := findGatewayService(ctx, c, gateway)
	if err != nil {
		return nil, err
	}
	f := &portForward{client: c, service: service}
	tunnel, _, err := f.dial(ctx) // a missing permission shows here, and not as a closed connection
	if err != nil {
		return nil, err
	}
	_ = tunnel.Close()
	if f.Listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return nil, err
	}
	go func() {
		for {
			local, err := f.Accept()
			if err != nil {
				return
			}
			go f.forward(context.WithoutCancel(ctx), local)
		}
	}()
	return f, nil
}

func findGatewayService(ctx context.Context, c *cluster.Client, gateway types.NamespacedName) (corev1.Service, error) {
	labels := []string{"gateway.envoyproxy.io/owning-gateway-name", "gateway.networking.k8s.io/gateway-name"}
	for _, label := range labels {
		var services corev1.ServiceList
		if err := c.List(ctx, &services, client.MatchingLabels{label: gateway.Name}); err != nil {
			return corev1.Service{}, err
		}
		for _, service := range services.Items {
			if owner := service.Labels["gateway.envoyproxy.io/owning-gateway-namespace"]; owner == "" || owner == gateway.Namespace {
				return service, nil
			}
		}
	}
	return corev1.Service{}, fmt.Errorf("no Service has the value %s for one of the labels %v", gateway.Name, labels)
}

func (f *portForward) findBackend(ctx context.Context) (*backend, error) {
	ports := f.service.Spec.Ports
	wanted := ports[max(0, slices.IndexFunc(ports, func(port corev1.ServicePort) bool { return port.Port == 80 }))].Name
	var endpoints discoveryv1.EndpointSliceList
	err := f.client.List(ctx, &endpoints, client.InNamespace(f.service.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: f.service.Name})
	if err != nil {
		return nil, err
	}
	for _, slice := range endpoints.Items {
		for _, endpoint := range slice.Endpoints {
			for _, port := range slice.Ports {
				if ptr.Deref(port.Name, "") == wanted && ptr.Deref(endpoint.Conditions.Ready, true) && endpoint.TargetRef != nil {
					return &backend{pod: endpoint.TargetRef.Name, port: ptr.Deref(port.Port, 0)}, nil
				}
			}
		}
	}
	return nil, fmt.Errorf("the Service %s/%s has no ready pod", f.service.Namespace, f.service.Name)
}

// dial tries the pod that worked last, then looks again. Nothing has been sent yet, so that repeats no request.
func (f *portForward) dial(ctx context.Context) (tunnel httpstream.Connection, to *backend, err error) {
	ctx, cancel := context.WithTimeout(ctx, f.client.Limits.Call)
	defer cancel()
	if to = f.backend.Load(); to != nil {
		if tunnel, err = f.dialPod(ctx, to.pod); err == nil {
			return tunnel, to, nil
		}
	}
	if to, err = f.findBackend(ctx); err != nil {
		return nil, nil, err
	}
	f.backend.Store(to)
	tunnel, err = f.dialPod(ctx, to.pod)
	return tunnel, to, err
}

func (f *portForward) dialPod(ctx context.Context, pod string) (httpstream.Connection, error) {
	transport, upgrader, err := spdy.RoundTripperFor(f.client.Config)
	if err != nil {
		return nil, err
	}
	url := f.client.Core.RESTClient().Post().Resource("pods").Namespace(f.service.Namespace).Name(pod).SubResource("portforward").URL()
	url.RawQuery = ""
	webSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(url, f.client.Config)
	if err != nil {
		return nil, err
	}
	plain := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, url)
	dialer := portforward.NewFallbackDialerForStreaming(webSocket, plain, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
	type outcome struct {
		tunnel httpstream.Connection
		err    error
	}
	dialed := make(chan outcome)
	go func() { // a dialer takes no context
		tunnel, _, err := dialer.Dial(portforward.PortForwardProtocolV1Name)
		select {
		case dialed <- outcome{tunnel, err}:
		case <-ctx.Done():
			if err == nil {
				_ = tunnel.Close()
			}
		}
	}()
	select {
	case result := <-dialed:
		return result.tunnel, result.err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (f *portForward) forward(ctx context.Context, local net.Conn) {
	defer local.Close()
	if err := f.relay(ctx, local); err != nil { // the caller speaks HTTP, and gets the cause as an answer
		text := "the port-forward to the gateway failed: " + err.Error()
		fmt.Fprintf(local, "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s", len(text), text)
		_ = local.SetReadDeadline(time.Now().Add(time.Second))
		_, _ = io.Copy(io.Discard, local) // closing over an unread request would reset the connection
	}
}

// relay fails only while nothing has been answered.
func (f *portForward) relay(ctx context.Context, local net.Conn) error {
	tunnel, to, err := f.dial(ctx)
	if err != nil {
		return err
	}
	defer tunnel.Close()
	var streams [2]httpstream.Stream
	for i, streamType := range []string{corev1.StreamTypeError, corev1.StreamTypeData} { // the kubelet wants the pair
		headers := http.Header{}
		headers.Set(corev1.StreamType, streamType)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(to.port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		if streams[i], err = tunnel.CreateStream(headers); err != nil {
			return err
		}
	}
	complaint, data := make(chan []byte, 1), streams[1]
	go func() {
		text, _ := io.ReadAll(streams[0])
		complaint <- text
	}()
	go func() {
		_, _ = io.Copy(data, local)
		_ = data.Close()
	}()
	answered, _ := io.Copy(local, data)
	defer data.Reset() //nolint:errcheck // the tunnel closes next
	if answered == 0 {
		select {
		case text := <-complaint:
			return errors.New(cmp.Or(string(text), "the tunnel closed without an answer"))
		case <-time.After(time.Second):
		}
	}
	return nil
}
