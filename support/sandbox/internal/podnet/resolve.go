package podnet

import (
	"net"
	"strconv"
	"strings"

	corelisters "k8s.io/client-go/listers/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/support/sandbox/internal/node"
)

// ClusterResolver does the work of cluster DNS and kube-proxy.
func ClusterResolver(services corelisters.ServiceLister, pods *node.Node) Resolver {
	return func(namespace, hostPort string) (string, string, bool) {
		host, portText, _ := net.SplitHostPort(hostPort)
		port, _ := strconv.ParseInt(portText, 10, 32)
		if endpoint, ok := pods.ByIP(host, int32(port)); ok {
			return endpoint.Pod, endpoint.Address, true
		}
		name, rest, qualified := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(host, ".cluster.local"), ".svc"), ".")
		if qualified {
			namespace = rest
		}
		service, err := services.Services(namespace).Get(name)
		if err != nil {
			return "", "", false
		}
		for _, servicePort := range service.Spec.Ports {
			if servicePort.Port == int32(port) {
				endpoint, ok := pods.ByService(service, servicePort)
				return endpoint.Pod, endpoint.Address, ok
			}
		}
		return "", "", false
	}
}
