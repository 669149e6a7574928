package sandbox

import (
	"crypto/tls"
	"io/fs"
	"os"
	"path/filepath"

	corev1 "k8s.io/api/core/v1"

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
	}
	s.network = podnet.New(s.life, &s.injector)
	if err := s.isolate(found); err != nil {
		return err
	}
	s.Components = append(s.Components, component.Component{Name: "node", Version: standInVersion, Note: "runs pods with the isolation " + string(s.Isolation)})
	gatewayImage, err := s.gatewayImage(found)
	if err != nil {
		return err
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
	client, err := cluster.Connect(plane.Config, s.options.limits())
	if err != nil {
		return err
	}
	s.client, s.found = client, found
	s.images = append(builtIn, gatewayImage).With(mapped)
	if err := s.installCRDs(client, found.gatewayCRDs, options); err != nil {
		return err
	}
	if err := plane.StartControllers(); err != nil {
		return err
	}
	if err := s.startNode(client, plane); err != nil {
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

func (s *Sandbox) startNode(client *cluster.Client, plane *controlplane.Plane) error {
	cert, err := tls.X509KeyPair(plane.Cert, plane.Key)
	if err != nil {
		return err
	}
	services := node.Informer(client.Core, "services", &corev1.Service{})
	s.running.Go(func() { services.RunWithContext(s.life) })
	s.network.Attach(podnet.Cluster{
		APIServer: plane.Address, APIServerCert: plane.Cert,
		Services: func() (all []*corev1.Service) {
			for _, service := range services.GetStore().List() {
				all = append(all, service.(*corev1.Service))
			}
			return all
		},
	})
	s.node, err = node.Start(s.life, node.Config{
		Client: client.Core, Dir: filepath.Join(s.Dir, "pods"), Ports: &s.ports, Cert: cert,
		Runtime: s.runtime, Network: s.network, FindImage: s.findImage, EditEnv: s.editEnv, ProbeScale: s.probeScale,
		Finished: func(pod *corev1.Pod, code int, log string) {
			if pod.Namespace == gatewayPodNamespace {
				s.fail("gateway", exitDetail(code, log))
			}
		},
	})
	if err != nil {
		return err
	}
	s.running.Go(s.node.Wait)
	return nil
}

func (s *Sandbox) editEnv(pod string, env map[string]string) {
	if s.options.GoCoverDir != "" {
		env["GOCOVERDIR"] = s.options.GoCoverDir
	}
	s.injector.EditEnv(pod, env)
}
