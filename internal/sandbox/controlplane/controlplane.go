// Package controlplane starts a real etcd, kube-apiserver and kube-controller-manager on loopback.
// It does not use envtest, whose children outlive a SIGKILL and whose exit cannot be watched.
package controlplane

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
)

// contextName is the context in the sandbox's kubeconfigs.
const contextName = "kaos-sandbox"

// ServiceIP is that of the Service default/kubernetes.
const ServiceIP = "10.96.0.1"

// A Launcher starts a supervised program, under the name that errors use for it.
type Launcher func(name, program string, args ...string) error

// A Plane is a running control plane.
type Plane struct {
	// Config and Kubeconfig give an administrator's access.
	Config     *rest.Config
	Kubeconfig string
	// Address is the API server's, on loopback.
	Address string
	// Cert and Key are a PEM pair that is valid for that, and for the API server's Service.
	Cert, Key []byte

	launch Launcher
}

// Start runs etcd and the API server, and waits until the latter is ready.
func Start(ctx context.Context, dir string, pool *ports.Pool, launch Launcher) (*Plane, error) {
	apiPort, err := pool.Take()
	if err != nil {
		return nil, err
	}
	// Whoever can write to etcd can run a pod. These are sockets in dir, which only its owner can enter.
	const etcdURL, peerURL = "unix://etcd:1", "unix://etcd:2"
	err = launch("etcd", "etcd", "--data-dir="+filepath.Join(dir, "etcd"), "--unsafe-no-fsync", "--logger=zap",
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL,
		"--heartbeat-interval=20", "--election-timeout=100") // a lone member waits out one election
	if err != nil {
		return nil, err
	}

	plane := &Plane{Address: ports.Address(apiPort), Kubeconfig: filepath.Join(dir, "kubeconfig"), launch: launch}
	if err := plane.writeCredentials(dir); err != nil {
		return nil, err
	}
	file := func(name string) string { return filepath.Join(dir, name) }
	err = launch("API server", "kube-apiserver", "--etcd-servers="+etcdURL,
		"--bind-address=127.0.0.1", "--secure-port="+strconv.Itoa(apiPort), "--cert-dir="+dir,
		"--tls-cert-file="+file("tls.crt"), "--tls-private-key-file="+file("tls.key"),
		"--kubelet-client-certificate="+file("tls.crt"), "--kubelet-client-key="+file("tls.key"),
		"--etcd-compaction-interval=30s", "--event-ttl=5m", // or a sandbox that stays up keeps growing
		"--token-auth-file="+file("tokens.csv"), "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc",
		"--service-account-key-file="+file("accounts.key"), "--service-account-signing-key-file="+file("accounts.key"),
		"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
		"--service-cluster-ip-range=10.96.0.0/16", "--kubelet-preferred-address-types=InternalIP",
		"--enable-priority-and-fairness=false", "--profiling=false",
		// Nobody here uses these, and each kind costs a cache at the start and requests for each namespace that goes.
		"--feature-gates=APIServerIdentity=false,DynamicResourceAllocation=false",
		"--runtime-config=resource.k8s.io/v1=false,flowcontrol.apiserver.k8s.io/v1=false,certificates.k8s.io/v1=false",
		// Without these two the API server needs a default route.
		"--advertise-address=198.18.0.1", "--endpoint-reconciler-type=none")
	if err != nil {
		return nil, err
	}
	return plane, plane.awaitReady(ctx)
}

// StartControllers runs the controller manager. Install CRDs first: its garbage
// collector looks for new kinds only every 30 seconds.
func (p *Plane) StartControllers() error {
	return p.launch("controller manager", "kube-controller-manager", "--kubeconfig="+p.Kubeconfig,
		"--controllers=deployment,replicaset,statefulset,job,endpointslice,garbagecollector,namespace,resourcequota,pvc-protection,serviceaccount",
		"--leader-elect=false", "--secure-port=0", "--kube-api-qps=1000", "--kube-api-burst=2000")
}

// WriteKubeconfig writes one for the holder of a token, who reaches the API server at that address.
func WriteKubeconfig(path, address string, cert []byte, token string) error {
	return clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{contextName: {Server: "https://" + address, CertificateAuthorityData: cert}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{contextName: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: contextName}},
		CurrentContext: contextName,
	}, path)
}

func (p *Plane) writeCredentials(dir string) (err error) {
	names := []string{"kubernetes", "kubernetes.default", "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"}
	if p.Cert, p.Key, err = cert.GenerateSelfSignedCertKey("127.0.0.1", []net.IP{net.ParseIP(ServiceIP)}, names); err != nil {
		return err
	}
	accountKey, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	token := rand.Text()
	for name, content := range map[string][]byte{
		"tls.crt": p.Cert, "tls.key": p.Key, "accounts.key": accountKey,
		"tokens.csv": []byte(token + ",admin,admin,system:masters\n"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	p.Config = &rest.Config{
		Host: "https://" + p.Address, BearerToken: token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: p.Cert}, WarningHandler: rest.NoWarnings{},
	}
	return WriteKubeconfig(p.Kubeconfig, p.Address, p.Cert, token)
}

func (p *Plane) awaitReady(ctx context.Context) error {
	client, err := rest.HTTPClientFor(p.Config)
	if err != nil {
		return err
	}
	err = wait.PollUntilContextCancel(ctx, 50*time.Millisecond, false, func(ctx context.Context) (bool, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.Config.Host+"/readyz", nil)
		if err != nil {
			return false, err
		}
		response, err := client.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for the API server: %w", context.Cause(ctx))
	}
	return nil
}
