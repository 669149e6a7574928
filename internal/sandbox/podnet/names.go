package podnet

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// A Name is what a host's name stands for.
type Name struct {
	// Service is nil for a host outside the cluster.
	Service *corev1.Service
	// Pods are those behind a headless Service, or the one that is named under it.
	Pods []*Pod
	// Host is the name in lower case. For a Service of type ExternalName it is the one behind that.
	Host string
}

// IsHeadless is true for a Service whose name leads straight to its pods.
func IsHeadless(service *corev1.Service) bool { return service.Spec.ClusterIP == corev1.ClusterIPNone }

// Lookup resolves a name as a pod of that namespace would, in the order of a cluster's search list.
func (n *Network) Lookup(namespace, host string) Name {
	name := n.lookUpOnce(namespace, host)
	if name.Service != nil && name.Service.Spec.Type == corev1.ServiceTypeExternalName {
		return n.lookUpOnce(namespace, name.Service.Spec.ExternalName)
	}
	return name
}

func (n *Network) lookUpOnce(namespace, host string) Name {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	candidates := []string{host + "." + namespace, host}
	if qualified, is := strings.CutSuffix(strings.TrimSuffix(host, ".cluster.local"), ".svc"); is {
		candidates = []string{qualified}
	}
	for _, candidate := range candidates {
		for _, service := range n.Cluster().Services() {
			full := service.Name + "." + service.Namespace
			hostname, isUnder := strings.CutSuffix(candidate, "."+full)
			switch {
			case candidate == full && IsHeadless(service):
				return Name{Service: service, Pods: n.behind(service), Host: host}
			case candidate == full:
				return Name{Service: service, Host: host}
			case isUnder && IsHeadless(service) && !strings.Contains(hostname, "."):
				isAnother := func(pod *Pod) bool { return pod.Spec.Hostname != hostname || pod.Spec.Subdomain != service.Name }
				return Name{Service: service, Pods: slices.DeleteFunc(n.behind(service), isAnother), Host: host}
			}
		}
	}
	return Name{Host: host}
}

// behind lists the pods that a Service leads to now.
func (n *Network) behind(service *corev1.Service) []*Pod {
	selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
	return slices.DeleteFunc(n.PodsIn(service.Namespace), func(pod *Pod) bool {
		isSelected := !selector.Empty() && selector.Matches(labels.Set(pod.Labels))
		return !isSelected || !pod.Ready() && !service.Spec.PublishNotReadyAddresses
	})
}

// Backend picks a pod behind a port of a Service.
func (n *Network) Backend(service *corev1.Service, port int32) (Endpoint, bool) {
	i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Port == port && p.Protocol == corev1.ProtocolTCP })
	if i < 0 {
		return Endpoint{}, false
	}
	if service.Namespace == metav1.NamespaceDefault && service.Name == "kubernetes" {
		return Endpoint{Address: n.Cluster().APIServer}, true
	}
	pods := n.behind(service)
	if len(pods) == 0 {
		return Endpoint{}, false
	}
	return Endpoint{Pod: pods[0], Port: PortNumber(pods[0].Spec.Containers, service.Spec.Ports[i].TargetPort)}, true
}

// Find gives what is at host:port inside the cluster. For a host outside it gives that, and no Endpoint.
func (n *Network) Find(namespace, hostPort string) (to Endpoint, outside string, found bool) {
	host, portText, _ := net.SplitHostPort(hostPort)
	number, _ := strconv.ParseUint(portText, 10, 16) // port 0 is nobody's
	port := int32(number)
	if address, err := netip.ParseAddr(host); err == nil && PodRange.Contains(address) {
		pod := n.PodAt(address)
		return Endpoint{Pod: pod, Port: port}, "", pod != nil
	}
	switch name := n.Lookup(namespace, host); {
	case name.Service == nil:
		return Endpoint{}, net.JoinHostPort(name.Host, portText), false
	case len(name.Pods) > 0:
		return Endpoint{Pod: name.Pods[0], Port: port}, "", true
	case IsHeadless(name.Service):
		return Endpoint{}, "", false
	default:
		to, found = n.Backend(name.Service, port)
		return to, "", found
	}
}

// PortNumber resolves a port's name among containers. It is 0 for a name that none has.
func PortNumber(containers []corev1.Container, port intstr.IntOrString) int32 {
	for _, container := range containers {
		for _, declared := range container.Ports {
			if port.Type == intstr.String && declared.Name == port.StrVal {
				return declared.ContainerPort
			}
		}
	}
	return port.IntVal
}
