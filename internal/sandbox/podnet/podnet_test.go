package podnet

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

type untouched struct{}

func (untouched) Tampers(string) bool { return false }

func (untouched) Intercept(call Call, deliver Deliver) (*http.Response, error) { return deliver(call) }

func addPod(n *Network, name string, ready bool, listensAt net.Addr) *Pod {
	pod := &Pod{
		Pod: &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, Labels: map[string]string{"app": "db"}},
			Spec:       corev1.PodSpec{Hostname: name, Subdomain: "dbs"},
		},
		IP:    netip.AddrFrom4([4]byte{198, 18, 0, byte(2 + len(n.pods))}),
		Ready: func() bool { return ready },
		Dial: func(ctx context.Context, _ int32) (net.Conn, error) {
			return (&net.Dialer{}).DialContext(ctx, "tcp", listensAt.String())
		},
	}
	n.Add(pod)
	return pod
}

func TestNamesResolveAsOnACluster(t *testing.T) {
	n := New(t.Context(), untouched{})
	service := func(name string, spec corev1.ServiceSpec) *corev1.Service {
		spec.Selector = map[string]string{"app": "db"}
		spec.Ports = []corev1.ServicePort{{Port: 80, TargetPort: intstr.FromInt32(5432), Protocol: corev1.ProtocolTCP}}
		return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Spec: spec}
	}
	n.Attach(Cluster{Services: func() []*corev1.Service {
		return []*corev1.Service{
			service("db", corev1.ServiceSpec{ClusterIP: "10.96.0.9"}),
			service("dbs", corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone}),
			service("bank", corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "bank.example"}),
		}
	}})
	addPod(n, "db-0", true, nil)
	addPod(n, "db-1", false, nil)

	for asked, want := range map[string]string{
		"db:80": "db-0:5432", "DB.shop:80": "db-0:5432", "db.shop.svc:80": "db-0:5432", "db.shop.svc.cluster.local.:80": "db-0:5432",
		"dbs:7": "db-0:7", "db-0.dbs:7": "db-0:7", "db-0.dbs.shop.svc.cluster.local:7": "db-0:7", "198.18.0.3:7": "db-1:7",
		"db:81": "nothing", "db-1.dbs:7": "nothing", "198.18.0.9:7": "nothing",
		"db.production.svc:80": "outside db.production.svc:80", "db.svc:80": "outside db.svc:80", "bank:443": "outside bank.example:443",
		"127.0.0.1:80": "outside 127.0.0.1:80",
	} {
		seen := "nothing"
		if to, outside, found := n.Find("shop", asked); found {
			seen = fmt.Sprint(to.Pod.Name, ":", to.Port)
		} else if outside != "" {
			seen = "outside " + outside
		}
		NewWithT(t).Expect(seen).To(Equal(want), asked)
	}
}

func TestOnlyAGrantedHostIsAdmittedAndEachRefusalIsTakenOnce(t *testing.T) {
	g, n := NewWithT(t), New(t.Context(), untouched{})
	pod := addPod(n, "db-0", true, nil)
	n.SetGrant("shop", Grant{Hosts: []string{"API.example", "127.0.0.1:8080", "[::1]:80"}})
	n.SetGrant("other", Grant{Hosts: []string{"other.example"}})
	for _, host := range []string{"api.example:1", "127.0.0.1:8080", "[::1]:80", "127.0.0.1:80", "sub.api.example:443", "other.example:443"} {
		n.Admit(pod, host)
	}
	g.Expect(n.TakeRefusals("shop")).To(HaveExactElements(
		HaveField("Host", "127.0.0.1:80"), HaveField("Host", "sub.api.example:443"), HaveField("Host", "other.example:443")))
	g.Expect(n.TakeRefusals("shop")).To(BeEmpty())
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return listener
}

func TestTheGatewayReachesPodsAndNothingElse(t *testing.T) {
	g, n := NewWithT(t), New(t.Context(), untouched{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Host) }))
	defer server.Close()
	pod, socks := addPod(n, "db-0", true, server.Listener.Addr()), listen(t)
	n.ServeGateway(socks)
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, Proxy: http.ProxyURL(&url.URL{Scheme: "socks5", Host: socks.Addr().String()})}}
	get := func(address string) ([]byte, error) {
		response, err := client.Get(address)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		return io.ReadAll(response.Body)
	}

	g.Expect(get("http://198.18.0.2:8000/")).To(BeEquivalentTo("198.18.0.2:8000"))
	pod.WantsLocalHost.Store(true)
	g.Expect(get("http://198.18.0.2:8000/")).To(BeEquivalentTo("127.0.0.1:8000"))
	g.Expect(get(server.URL)).Error().To(HaveOccurred())
}

func TestAServerThatSpeaksFirstIsHeardAndMayAnswerAfterItsClientsLastWord(t *testing.T) {
	g, n := NewWithT(t), New(t.Context(), untouched{})
	server, service := listen(t), listen(t)
	n.Accept(server, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "220 ")
		asked, _ := io.ReadAll(conn)
		_, _ = conn.Write(asked)
	})
	pod := addPod(n, "db-0", true, server.Addr())
	pod.WantsLocalHost.Store(true)
	n.Accept(service, func(conn net.Conn) { n.Carry(conn, nil, Endpoint{Pod: pod}) })

	conn, err := net.Dial("tcp", service.Addr().String())
	g.Expect(err).NotTo(HaveOccurred())
	defer conn.Close()
	g.Expect(io.ReadAll(io.LimitReader(conn, 4))).To(BeEquivalentTo("220 "))
	_, _ = io.WriteString(conn, "QUIT")
	g.Expect(conn.(*net.TCPConn).CloseWrite()).To(Succeed())
	g.Expect(io.ReadAll(conn)).To(BeEquivalentTo("QUIT"))
}
