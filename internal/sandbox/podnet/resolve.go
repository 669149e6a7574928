package podnet

import (
	"cmp"
	"net"
	"strconv"
	"strings"

	corelisters "k8s.io/client-go/listers/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/node"
)

// ClusterResolver does the work of cluster DNS and kube-proxy. admits decides on each host beyond the cluster.
func ClusterResolver(services corelisters.ServiceLister, pods *node.Node, admits func(namespace, hostPort string) bool) Resolver {
	return func(namespace, hostPort string) (string, string, bool) {
		host, portText, _ := net.SplitHostPort(hostPort)
		port, _ := strconv.ParseInt(portText, 10, 32)
		if endpoint, ok := pods.ByIP(host, int32(port)); ok {
			return endpoint.Pod, endpoint.Address, true
		}
		name, rest, _ := strings.Cut(strings.TrimSuffix(strings.TrimSuffix(host, ".cluster.local"), ".svc"), ".")
		service, err := services.Services(cmp.Or(rest, namespace)).Get(name)
		if err != nil {
			return "", hostPort, namespace != "" && admits(namespace, hostPort)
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
