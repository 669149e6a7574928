package sandbox

import (
	"crypto/tls"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/controlplane"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/node"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/operator"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

// gatewayKinds are the CRDs that Traefik watches.
var gatewayKinds = []string{"httproutes", "gateways", "grpcroutes", "tlsroutes", "backendtlspolicies", "gatewayclasses", "referencegrants"}

// boot starts the parts in order. The runtimes preload meanwhile.
func (s *Sandbox) boot(found *installed, mapped images.Map, options Options) (err error) {
	s.Components = component.List{
		{Name: "kubernetes", Version: found.controlPlane.Version("kubernetes-server"), Real: true},
		{Name: "traefik", Version: found.controlPlane.Version("traefik"), Real: true},
		{Name: "node", Version: standInVersion, Note: "runs pods as local processes"},
	}
	if s.network, err = podnet.Listen(s.life); err != nil {
		return fmt.Errorf("opening the pod network: %w; bring the loopback interface up", err)
	}
	builtIn, err := s.preload(found, mapped, options)
	if err != nil {
		return err
	}
	plane, err := controlplane.Start(s.life, s.Dir, &s.ports, func(name, program string, args ...string) error {
		command := []string{found.controlPlane.Bin(program)}
		if program == "etcd" {
			command = etcdCommand(command[0])
		}
		return s.launch(name, command[0], append(command[1:], args...)...)
	})
	if err != nil {
		return err
	}
	s.Kubeconfig = plane.Kubeconfig
	client, err := cluster.Connect(plane.Config)
	if err != nil {
		return err
	}
	s.client, s.found = client, found
	if err := s.installCRDs(client, found.gatewayCRDs, options); err != nil {
		return err
	}
	if err := plane.StartControllers(); err != nil {
		return err
	}
	if err := s.startNode(client, plane, append(builtIn, s.gatewayImage(found)).With(mapped)); err != nil {
		return err
	}
	if !options.NoOperator {
		s.Components = append(s.Components, StandIn)
		if err := s.startStandIn(""); err != nil {
			return err
		}
	}
	if err := s.startGateway(client, plane, !options.NoOperator); err != nil {
		return err
	}
	for _, image := range builtIn {
		if image.Interpreter != nil && image.Interpreter.Preloaded(s.life) != nil {
			<-s.life.Done() // its watcher has the reason
			return s.life.Err()
		}
	}
	return s.publish(client, options)
}

func (s *Sandbox) installCRDs(client *cluster.Client, gatewayCRDs string, options Options) error {
	var documents [][]byte
	for _, kind := range gatewayKinds {
		document, err := os.ReadFile(filepath.Join(gatewayCRDs, "gateway.networking.k8s.io_"+kind+".yaml"))
		if err != nil {
			return err
		}
		documents = append(documents, document)
	}
	if !options.NoOperator {
		files, _ := fs.Glob(operator.CRDs, "crds/*.yaml")
		for _, file := range files {
			document, _ := operator.CRDs.ReadFile(file) // embedded
			documents = append(documents, document)
		}
	}
	return client.InstallCRDs(s.life, documents...)
}

func (s *Sandbox) startNode(client *cluster.Client, plane *controlplane.Plane, imageMap images.Map) error {
	cert, err := tls.X509KeyPair(plane.Cert, plane.Key)
	if err != nil {
		return err
	}
	var resolve podnet.Resolver
	serving := make(chan struct{})
	editEnv := func(namespace, pod string, env map[string]string) {
		<-serving
		for name, value := range env { // PostgreSQL's client knows no proxy
			if dsn, err := url.Parse(value); err == nil && strings.HasPrefix(dsn.Scheme, "postgres") {
				if _, address, found := resolve(namespace, dsn.Host); found {
					env[name] = strings.Replace(value, "@"+dsn.Host, "@"+address, 1)
				} else {
					env[name] = strings.Replace(value, dsn.Host, "127.0.0.1:1", 1) // like any host beyond the pod network, out of reach
				}
			}
		}
		if s.options.GoCoverDir != "" {
			env["GOCOVERDIR"] = s.options.GoCoverDir
		}
		s.injector.EditEnv(pod, env)
	}
	pods, err := node.Start(s.life, node.Config{
		Client: client.Typed, Dir: filepath.Join(s.Dir, "pods"), Ports: &s.ports, FindImage: s.imageFinder(imageMap), Cert: cert,
		WriteKubeconfig: plane.WriteKubeconfig, EditEnv: editEnv, Exposed: s.warn,
		NetworkEnv: func(namespace, pod string) map[string]string {
			env := s.network.Env(namespace, pod)
			if grant := s.grants.of(namespace); len(grant.Hosts) == 0 {
				env["SSL_CERT_FILE"] = plane.CertFile // Python would parse every public CA for each HTTP client
			} else if grant.CAFile != "" {
				env["SSL_CERT_FILE"] = grant.CAFile
			}
			return env
		},
		Finished: func(pod *corev1.Pod, code int, log string) {
			if pod.Namespace == gatewayPodNamespace {
				s.fail("gateway", exitDetail(code, log))
			}
		},
	})
	if err != nil {
		return err
	}
	s.running.Go(pods.Wait)
	factory := informers.NewSharedInformerFactory(client.Typed, 0)
	resolve = podnet.ClusterResolver(factory.Core().V1().Services().Lister(), pods, s.grants.admits)
	s.network.WantsLocalHost = pods.RunsCold
	s.network.Serve(s.life, resolve, s.injector.Intercept)
	close(serving)
	factory.Start(s.life.Done())
	return nil
}
