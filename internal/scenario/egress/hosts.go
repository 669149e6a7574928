package egress

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// APIServer is the host by which pods know it.
const APIServer = "kubernetes.default.svc"

var (
	// fullName is a Service's, or that of one of its pods. shortName may as well be an outside host's.
	fullName  = regexp.MustCompile(`^(?:[a-z0-9-]+\.)?([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\.[a-z0-9.-]+)?$`)
	shortName = regexp.MustCompile(`^([a-z0-9-]+)\.([a-z0-9-]+)$`)

	// ErrNoService marks a host that is no Service of the cluster.
	ErrNoService = errors.New("the cluster has no such Service")
	errLoopback  = errors.New("on a cluster a loopback address is each pod's own; name one that the cluster reaches")
)

// A Resolver turns hosts into what a NetworkPolicy can name.
type Resolver struct {
	// Services lists the one with that name, if there is one.
	Services  func(ctx context.Context, namespace, name string) ([]corev1.Service, error)
	Endpoints func(ctx context.Context, service corev1.Service) ([]discoveryv1.EndpointSlice, error)
	Addresses func(ctx context.Context, name string) ([]netip.Addr, error)
}

// NewResolver asks a cluster for its Services, and this machine's DNS for other names.
func NewResolver(api client.Reader, lookupLimit time.Duration) Resolver {
	return Resolver{
		Services: func(ctx context.Context, namespace, name string) ([]corev1.Service, error) {
			var list corev1.ServiceList
			err := api.List(ctx, &list, client.InNamespace(namespace), client.MatchingFields{"metadata.name": name})
			return list.Items, err
		},
		Endpoints: func(ctx context.Context, service corev1.Service) ([]discoveryv1.EndpointSlice, error) {
			var list discoveryv1.EndpointSliceList
			err := api.List(ctx, &list, client.InNamespace(service.Namespace), client.MatchingLabels{discoveryv1.LabelServiceName: service.Name})
			return list.Items, err
		},
		Addresses: func(ctx context.Context, name string) ([]netip.Addr, error) {
			ctx, cancel := context.WithTimeout(ctx, lookupLimit)
			defer cancel()
			return net.DefaultResolver.LookupNetIP(ctx, "ip", name)
		},
	}
}

// A host is a name or an address, with a port or with 0 for all.
type host struct {
	name string
	port int32
}

func parseHost(text string) (host, error) {
	written := url.URL{Host: text}
	h := host{name: strings.TrimSuffix(strings.ToLower(written.Hostname()), ".")}
	address, _ := netip.ParseAddr(h.name) // a name gives the zero address
	if h.name == "localhost" || strings.HasSuffix(h.name, ".localhost") || isOwn(address) {
		return h, errLoopback
	}
	if written.Port() == "" {
		return h, nil
	}
	number, err := strconv.ParseUint(written.Port(), 10, 16)
	if err != nil || number == 0 {
		return h, errors.New("a port is from 1 to 65535")
	}
	h.port = int32(number)
	return h, nil
}

func isOwn(address netip.Addr) bool { return address.Unmap().IsLoopback() || address.IsUnspecified() }

// CheckHost refuses a HOST or HOST:PORT that no pod of a cluster could reach. It makes no request.
func CheckHost(text string) error {
	_, err := parseHost(text)
	return err
}

// Host resolves a HOST or HOST:PORT, inside the cluster or outside.
func (r Resolver) Host(ctx context.Context, text string) ([]Destination, error) {
	h, err := parseHost(text)
	if err != nil {
		return nil, err
	}
	destinations, err := r.Service(ctx, text)
	isNoService := errors.Is(err, ErrNoService) || apierrors.IsForbidden(err)
	if !isNoService || fullName.MatchString(h.name) {
		return destinations, err
	}
	return r.outside(ctx, h)
}

func (r Resolver) outside(ctx context.Context, h host) ([]Destination, error) {
	address, err := netip.ParseAddr(h.name)
	addresses := []netip.Addr{address}
	if err != nil {
		addresses, err = r.Addresses(ctx, h.name)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; give its address, or for a Service write NAME.NAMESPACE", err)
	}
	if slices.ContainsFunc(addresses, isOwn) {
		return nil, errLoopback
	}
	destination := Destination{Addresses: sorted(addresses)}
	if h.port != 0 {
		destination.Ports = []networkingv1.NetworkPolicyPort{port(corev1.ProtocolTCP, intstr.FromInt32(h.port))}
	}
	return []Destination{destination}, nil
}

// sorted keeps a policy the same from one look-up to the next.
func sorted(addresses []netip.Addr) (all []netip.Addr) {
	for _, address := range addresses {
		all = append(all, address.Unmap())
	}
	slices.SortFunc(all, netip.Addr.Compare)
	return slices.Compact(all)
}
