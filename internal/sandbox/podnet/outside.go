package podnet

import (
	"net"
	"slices"
	"strings"
	"time"
)

// maxRefusals is how many a namespace keeps until they are taken. The oldest give way.
const maxRefusals = 10_000

// A Grant is what the pods of one namespace may reach outside the cluster.
type Grant struct {
	// Hosts may each have a port.
	Hosts []string
	// CAFile has the authorities that the pods then trust. Without it they trust the public ones.
	CAFile string
	APIs   []API
}

// An API is an outside one that a pod of the namespace serves in its place.
type API struct {
	// URL is the real one.
	URL string
	// ServedAt is a URL inside the cluster. In it, Caller stands for the calling pod's workload, as Kind.name.
	ServedAt string
}

// Caller is a placeholder in API.ServedAt.
const Caller = "CALLER"

// SplitHost takes apart a host that may have a port.
func SplitHost(text string) (host, port string) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host = strings.Trim(text, "[]")
	}
	return strings.ToLower(strings.TrimSuffix(host, ".")), port
}

// Allows reports whether the pods may connect to host:port.
func (g Grant) Allows(hostPort string) bool {
	host, port := SplitHost(hostPort)
	return slices.ContainsFunc(g.Hosts, func(allowed string) bool {
		allowedHost, allowedPort := SplitHost(allowed)
		return allowedHost == host && (allowedPort == "" || allowedPort == port)
	})
}

// SetGrant replaces a namespace's.
func (n *Network) SetGrant(namespace string, grant Grant) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.grants[namespace] = grant
}

// Grant gives a namespace's.
func (n *Network) Grant(namespace string) Grant {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.grants[namespace]
}

// A Refusal is one call of a pod to the outside.
type Refusal struct {
	Pod string
	// Kind and Name are those of the pod's workload.
	Kind, Name string
	// Host has a port, unless only its name was looked up.
	Host string
	At   time.Time
	// Called is when the pod had last received something through a Service.
	Called time.Time
}

// Refuse notes a call that a pod was kept from.
func (n *Network) Refuse(pod *Pod, host string, at time.Time) {
	refusal := Refusal{Pod: pod.Name, Host: host, At: at, Called: time.Unix(0, pod.called.Load())}
	refusal.Kind, refusal.Name = pod.Workload()
	n.mu.Lock()
	defer n.mu.Unlock()
	earlier := n.refusals[pod.Namespace]
	n.refusals[pod.Namespace] = append(earlier[max(0, len(earlier)+1-maxRefusals):], refusal)
}

// TakeRefusals gives a namespace's, each once.
func (n *Network) TakeRefusals(namespace string) []Refusal {
	n.mu.Lock()
	defer n.mu.Unlock()
	refusals := n.refusals[namespace]
	delete(n.refusals, namespace)
	return refusals
}

// Admit gives the way to host:port outside, or else notes the refusal.
func (n *Network) Admit(from *Pod, hostPort string) (Endpoint, bool) {
	if !n.Grant(from.Namespace).Allows(hostPort) {
		n.Refuse(from, hostPort, time.Now())
		return Endpoint{}, false
	}
	return Endpoint{Address: hostPort}, true
}
