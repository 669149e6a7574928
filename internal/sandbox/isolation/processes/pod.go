package processes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/creack/pty"
	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/controlplane"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/forkserver"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

type pod struct {
	*podnet.Pod
	runtime   *Runtime
	dir, home string
	// ports has the loopback port that stands for each of the pod's.
	ports map[int32]int
}

// NewPod implements isolation.Runtime.
func (r *Runtime) NewPod(member *podnet.Pod, dir string) (isolation.Pod, error) {
	p := &pod{Pod: member, runtime: r, dir: dir, home: filepath.Join(dir, "home"), ports: map[int32]int{}}
	for _, spec := range slices.Concat(p.Spec.InitContainers, p.Spec.Containers) {
		if err := p.takePorts(spec); err != nil {
			p.Close()
			return nil, err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pods[member] = p
	return p, os.MkdirAll(p.home, 0o700)
}

func (p *pod) takePorts(spec corev1.Container) error {
	for _, declared := range spec.Ports {
		if p.runtime.ports.Owns(int(declared.HostPort)) { // the gateway's, which must match its listener
			p.ports[declared.ContainerPort] = int(declared.HostPort)
		}
	}
	for _, port := range isolation.Ports(spec) {
		if p.ports[port] != 0 {
			continue
		}
		local, err := p.runtime.ports.Take()
		if err != nil {
			return err
		}
		p.ports[port] = local
	}
	return nil
}

func (p *pod) Close() {
	p.killStrays()
	for _, local := range p.ports {
		p.runtime.ports.Release(local)
	}
	p.runtime.exposure.forget(p.Pod)
	p.runtime.mu.Lock()
	defer p.runtime.mu.Unlock()
	delete(p.runtime.pods, p.Pod)
}

func (p *pod) Dial(ctx context.Context, port int32) (net.Conn, error) {
	local, declared := p.ports[port]
	if !declared {
		return nil, fmt.Errorf("pod %s has no port %d", p.Name, port)
	}
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", ports.Address(local))
	if err == nil && !p.Ready() {
		p.runtime.exposure.check() // it has only just begun to listen
	}
	return conn, err
}

func (p *pod) DialInside(ctx context.Context, port int32) (net.Conn, error) { return p.Dial(ctx, port) }

func (p *pod) Start(ctx context.Context, c isolation.Container) (isolation.Running, error) {
	volumes := pathsOf(c.Mounts)
	around, err := p.surroundings(c, volumes)
	if err != nil {
		return nil, err
	}
	program, err := c.Program(around)
	if err != nil {
		return nil, err
	}
	swapPortFlag(program.Words, p.ports)
	databases := p.leadToPostgreSQL(program.Env)
	if c.WantsLocalHost(program) {
		p.WantsLocalHost.Store(true)
	}

	launch := confine.Launch{Rules: p.runtime.limits(p.allowance(c, databases)), Env: program.Env, Dir: p.home}
	if inVolume := volumes.local(c.Spec.WorkingDir); inVolume != c.Spec.WorkingDir {
		launch.Dir = inVolume
	}
	launch.Dir = cmp.Or(c.Image.Dir, launch.Dir)
	started := &process{volumes: volumes, stop: c.StopSignal(), exposure: p.runtime.exposure}
	if started.launcher, err = launch.Save(p.runtime.Python, c.Log+".launch"); err != nil {
		return nil, err
	}
	if program.Forks {
		started.main, err = c.Image.Interpreter.Fork(ctx, forkserver.Request{
			Args: program.Words[1:], Env: launch.Env, Dir: launch.Dir, Log: c.Log, Ports: p.ports, Rules: launch.Rules,
		})
	} else {
		started.main, err = supervisor.StartLogged(started.launcher.Command(program.Words...), c.Log)
	}
	if err != nil {
		return nil, err
	}
	p.runtime.exposure.groups.Store(started.main.Group(), p.Pod)
	return started, nil
}

func (p *pod) surroundings(c isolation.Container, volumes paths) (isolation.Surroundings, error) {
	around := isolation.Surroundings{
		Defaults:   map[string]string{"HOME": p.home, "TMPDIR": p.home, "HOSTNAME": p.Name},
		Overrides:  p.runtime.proxyEnv(p.IP.String()),
		Port:       func(port int32) int { return p.ports[port] },
		Path:       volumes.local,
		Kubeconfig: c.Log + ".kubeconfig",
	}
	around.Overrides["SSL_CERT_FILE"] = c.Log + ".trusted.pem"
	trusted, err := p.runtime.Trusted(p.Namespace)
	if err := errors.Join(err, os.WriteFile(around.Overrides["SSL_CERT_FILE"], trusted, 0o600)); err != nil || !c.WantsKubeconfig() {
		return around, err
	}
	token, _, err := c.Token()
	if err != nil {
		return around, fmt.Errorf("$(KUBECONFIG) acts as the pod's ServiceAccount: %w", err)
	}
	cluster := p.runtime.Network.Cluster()
	return around, controlplane.WriteKubeconfig(around.Kubeconfig, cluster.APIServer, cluster.APIServerCert, token)
}

func (p *pod) allowance(c isolation.Container, databases []int) allowance {
	allowed := allowance{
		paths: append([]string{p.dir}, p.runtime.Outputs...),
		ports: slices.Concat(p.runtime.openPorts(), slices.Collect(maps.Values(p.ports)), databases),
	}
	for _, mount := range c.Mounts {
		allowed.paths = append(allowed.paths, mount.Source)
	}
	if c.Image.Interpreter != nil {
		allowed.paths = append(allowed.paths, c.Image.Interpreter.Launch.Dir)
	}
	return allowed
}

type process struct {
	main     *supervisor.Process
	launcher confine.Launcher
	volumes  paths
	stop     syscall.Signal
	exposure *exposure
}

func (p *process) Process() *supervisor.Process { return p.main }

func (p *process) Command(words []string) *exec.Cmd {
	var local []string
	for _, word := range words {
		local = append(local, p.volumes.local(word))
	}
	return p.launcher.Command(local...)
}

func (p *process) OpenTerminal() (outer, inner *os.File, err error) { return pty.Open() }

func (p *process) Stop(ctx context.Context) {
	p.main.Stop(ctx, p.stop)
	p.exposure.groups.Delete(p.main.Group())
}
