package egress

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Service resolves a HOST or HOST:PORT that is a Service of the cluster.
// Most networks apply a policy once the Service's address has become a pod's, and some before, so it gives both.
func (r Resolver) Service(ctx context.Context, text string) ([]Destination, error) {
	h, err := parseHost(text)
	if err != nil {
		return nil, err
	}
	service, err := r.find(ctx, h.name)
	if err != nil {
		return nil, err
	}
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		return r.outside(ctx, host{name: service.Spec.ExternalName, port: h.port})
	}
	ports := slices.DeleteFunc(slices.Clone(service.Spec.Ports), func(p corev1.ServicePort) bool { return h.port != 0 && p.Port != h.port })
	if h.port != 0 && service.Spec.ClusterIP == corev1.ClusterIPNone { // its clients dial the pods' own ports
		ports = []corev1.ServicePort{{Protocol: corev1.ProtocolTCP, Port: h.port, TargetPort: intstr.FromInt32(h.port)}}
	}
	if h.port != 0 && len(ports) == 0 {
		return nil, fmt.Errorf("the Service %s/%s has no port %d; name one of its own, or none", service.Namespace, service.Name, h.port)
	}
	front := Destination{Addresses: parseAddresses(service.Spec.ClusterIPs)}
	pods := Destination{Namespace: service.Namespace, Pods: service.Spec.Selector}
	for _, p := range ports {
		front.Ports = append(front.Ports, port(p.Protocol, intstr.FromInt32(p.Port)))
		pods.Ports = append(pods.Ports, port(p.Protocol, p.TargetPort))
	}
	if len(service.Spec.Selector) > 0 {
		return []Destination{front, pods}, nil
	}
	endpoints, err := r.endpoints(ctx, service, ports)
	return append([]Destination{front}, endpoints...), err
}

func (r Resolver) find(ctx context.Context, name string) (corev1.Service, error) {
	parts := fullName.FindStringSubmatch(name)
	if parts == nil {
		parts = shortName.FindStringSubmatch(name)
	}
	if parts == nil {
		return corev1.Service{}, ErrNoService
	}
	services, err := r.Services(ctx, parts[2], parts[1])
	if err != nil {
		return corev1.Service{}, err
	}
	if len(services) == 0 {
		return corev1.Service{}, fmt.Errorf("%w; check kubectl -n %s get services", ErrNoService, parts[2])
	}
	return services[0], nil
}

// endpoints gives what stands behind a Service with no selector, such as the API server's.
func (r Resolver) endpoints(ctx context.Context, service corev1.Service, ports []corev1.ServicePort) (all []Destination, err error) {
	found, err := r.Endpoints(ctx, service)
	for _, slice := range found {
		var addresses []string
		for _, endpoint := range slice.Endpoints {
			addresses = append(addresses, endpoint.Addresses...)
		}
		destination := Destination{Addresses: parseAddresses(addresses)}
		for _, p := range slice.Ports {
			isAsked := func(asked corev1.ServicePort) bool {
				return asked.Name == ptr.Deref(p.Name, "") || asked.TargetPort == intstr.FromInt32(*p.Port)
			}
			if p.Port != nil && slices.ContainsFunc(ports, isAsked) {
				destination.Ports = append(destination.Ports, port(ptr.Deref(p.Protocol, corev1.ProtocolTCP), intstr.FromInt32(*p.Port)))
			}
		}
		if len(destination.Ports) > 0 {
			all = append(all, destination)
		}
	}
	return all, err
}

// parseAddresses leaves out a headless Service's "None".
func parseAddresses(texts []string) (addresses []netip.Addr) {
	for _, text := range texts {
		if address, err := netip.ParseAddr(text); err == nil {
			addresses = append(addresses, address)
		}
	}
	return sorted(addresses)
}
