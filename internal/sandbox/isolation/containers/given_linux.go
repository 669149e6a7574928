package containers

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/controlplane"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/router"
)

const (
	accountDir     = "/var/run/secrets/kubernetes.io/serviceaccount"
	kubeconfigPath = "/etc/kaos-acceptance/kubeconfig"
	trustedPath    = "/etc/kaos-acceptance/trusted.pem"
)

// trustVariables name a file of authorities to OpenSSL and Go, requests, curl, Node, the AWS SDKs and gRPC.
var trustVariables = []string{
	"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "AWS_CA_BUNDLE", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
}

// given is the files that a kubelet gives a container, with the variables that name them.
type given struct {
	dir    string
	mounts []isolation.Mount
	env    map[string]string
	err    error
}

func (p *pod) writeGivenFiles(c isolation.Container, user user) (*given, error) {
	g := &given{dir: c.Log + ".files", env: map[string]string{}}
	g.add("/etc/hosts", p.hostsFile())
	g.add("/etc/hostname", p.hostname()+"\n")
	g.add("/etc/resolv.conf", fmt.Sprintln("nameserver", router.Address))
	g.add("/etc/passwd", user.passwd)
	g.add("/etc/group", user.groups)
	if c.Image.Root == nil {
		g.add("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n")
	}
	err := errors.Join(p.giveTrust(g, c), p.giveAccount(g, c))
	return g, errors.Join(err, g.err)
}

func (g *given) add(path, content string) {
	g.write(path, content)
	g.mount(path)
}

func (g *given) write(path, content string) {
	local := filepath.Join(g.dir, path)
	g.err = errors.Join(g.err, os.MkdirAll(filepath.Dir(local), 0o700), os.WriteFile(local, []byte(content), 0o644))
}

func (g *given) mount(path string) {
	g.mounts = append(g.mounts, isolation.Mount{Source: filepath.Join(g.dir, path), Path: path, ReadOnly: true})
}

func (p *pod) hostsFile() string {
	names := p.hostname()
	if p.Spec.Subdomain != "" {
		names = fmt.Sprintf("%s.%s.%s.svc.cluster.local %[1]s", p.hostname(), p.Spec.Subdomain, p.Namespace)
	}
	lines := fmt.Sprintf("127.0.0.1 localhost\n::1 localhost\n%s %s\n", p.IP, names)
	for _, alias := range p.Spec.HostAliases {
		lines += fmt.Sprintln(alias.IP, strings.Join(alias.Hostnames, " "))
	}
	return lines
}

// giveTrust leaves a real image its own authorities, unless the scenario brings more.
func (p *pod) giveTrust(g *given, c isolation.Container) error {
	grant := p.runtime.Network.Grant(p.Namespace)
	hasMore := len(grant.APIs) > 0 || grant.CAFile != "" && len(grant.Hosts) > 0
	if c.Image.Root != nil && !hasMore {
		return nil
	}
	trusted, err := p.runtime.Trusted(p.Namespace)
	g.add(trustedPath, string(p.runtime.authority.pem())+string(trusted))
	g.env["SSL_CERT_FILE"] = trustedPath
	if hasMore {
		for _, name := range trustVariables {
			g.env[name] = trustedPath
		}
	}
	return err
}

func (p *pod) giveAccount(g *given, c isolation.Container) error {
	token, mounted, err := c.Token()
	cert := p.runtime.Network.Cluster().APIServerCert
	if c.WantsKubeconfig() {
		if err != nil {
			return fmt.Errorf("$(KUBECONFIG) acts as the pod's ServiceAccount: %w", err)
		}
		g.mount(kubeconfigPath)
		err = controlplane.WriteKubeconfig(filepath.Join(g.dir, kubeconfigPath), controlplane.ServiceIP, cert, token)
	}
	if errors.Is(err, isolation.ErrNoAccount) {
		return nil // the sandbox's API server admits such a pod
	}
	if mounted && !slices.ContainsFunc(c.Mounts, func(m isolation.Mount) bool { return m.Path == accountDir }) {
		g.write(accountDir+"/token", token)
		g.write(accountDir+"/ca.crt", string(cert))
		g.write(accountDir+"/namespace", p.Namespace)
		g.mount(accountDir)
	}
	return err
}
