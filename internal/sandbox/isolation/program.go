package isolation

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// Expand follows Kubernetes: $(NAME) is replaced if known and otherwise kept, and $$ is one dollar.
func Expand(text string, scopes ...map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		for _, scope := range scopes {
			if value, ok := scope[match[2:len(match)-1]]; ok {
				return value
			}
		}
		return match
	})
}

// Ports lists those that a container declares, and then those that are only probed.
func Ports(spec corev1.Container) (ports []int32) {
	for _, declared := range spec.Ports {
		ports = append(ports, declared.ContainerPort)
	}
	for _, probe := range []*corev1.Probe{spec.ReadinessProbe, spec.LivenessProbe, spec.StartupProbe} {
		if port := ProbedPort(spec, probe); port != 0 {
			ports = append(ports, port)
		}
	}
	return ports
}

// ProbedPort is 0 for a missing probe, and for one that runs a command.
func ProbedPort(spec corev1.Container, probe *corev1.Probe) int32 {
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		return podnet.PortNumber([]corev1.Container{spec}, probe.HTTPGet.Port)
	case probe.TCPSocket != nil:
		return podnet.PortNumber([]corev1.Container{spec}, probe.TCPSocket.Port)
	}
	return 0
}

// Surroundings are what a runtime gives a container.
type Surroundings struct {
	// Defaults are variables that the pod's own replace. Overrides replace the pod's.
	Defaults, Overrides map[string]string
	// Port and Path give what stands for one of the pod's.
	Port func(int32) int
	Path func(word string) string
	// Kubeconfig is the value of $(KUBECONFIG).
	Kubeconfig string
}

// A Program is what a container runs.
type Program struct {
	Words []string
	Env   map[string]string
	// Forks is true if its image's interpreter runs it.
	Forks bool
}

// Program works it out from the pod's spec and the image's entry.
func (c Container) Program(around Surroundings) (Program, error) {
	variables := map[string]string{"KUBECONFIG": around.Kubeconfig}
	for _, port := range slices.Backward(Ports(c.Spec)) {
		variables["PORT"] = strconv.Itoa(around.Port(port))
		variables[fmt.Sprint("PORT_", port)] = variables["PORT"]
	}
	fromPod := func(word string) string { return around.Path(Expand(word, c.Env)) }
	fromMap := func(word string) string { return around.Path(Expand(word, variables, c.Env)) }

	p := Program{Words: c.words(fromPod, fromMap), Env: c.defaultEnv()}
	maps.Copy(p.Env, around.Defaults)
	for name, value := range c.Env {
		p.Env[name] = around.Path(value)
	}
	maps.Copy(p.Env, around.Overrides)
	for name, value := range c.Image.Env {
		p.Env[name] = fromMap(value)
	}
	c.EditEnv(p.Env)

	if len(p.Words) == 0 {
		return p, errors.New("neither the image nor the pod names a command")
	}
	p.Forks = c.Image.Interpreter != nil && slices.Contains([]string{"python", "python3"}, p.Words[0])
	if !p.Forks && c.Image.Root == nil && !filepath.IsAbs(p.Words[0]) {
		return p, fmt.Errorf("the sandbox cannot run %q from a built-in image, only python; map another image in E2E_IMAGE_MAP", p.Words[0])
	}
	return p, nil
}

func (c Container) words(fromPod, fromMap func(string) string) []string {
	image := c.Image
	command, args := each(image.Command, fromMap), each(c.Spec.Args, fromPod)
	switch {
	case c.Init && image.InitCommand != nil:
		return image.InitCommand
	case image.Interpreter != nil && len(c.Spec.Command) > 0:
		return slices.Concat(each(c.Spec.Command, fromPod), args)
	case image.Root != nil && len(c.Spec.Command) > 0:
		command = each(c.Spec.Command, fromPod)
	case image.Root != nil && len(args) == 0:
		command, args = image.Root.Config.Entrypoint, image.Root.Config.Cmd
	case image.Root != nil:
		command = image.Root.Config.Entrypoint
	}
	if image.Args != nil {
		args = each(image.Args, fromMap)
	}
	return slices.Concat(command, args)
}

func (c Container) defaultEnv() map[string]string {
	env := map[string]string{"PATH": "/usr/bin:/bin", "PYTHONUNBUFFERED": "1"}
	if c.Image.Interpreter != nil {
		env["PATH"] = filepath.Dir(c.Image.Interpreter.Python) + ":" + env["PATH"]
	}
	if c.Image.Root != nil {
		env["PATH"] = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	}
	return env
}

func each(words []string, change func(string) string) (changed []string) {
	for _, word := range words {
		changed = append(changed, change(word))
	}
	return changed
}

// WantsKubeconfig is true for an image whose entry uses $(KUBECONFIG).
func (c Container) WantsKubeconfig() bool {
	return strings.Contains(fmt.Sprint(c.Image.Command, c.Image.Args, c.Image.Env), "$(KUBECONFIG)")
}

// WantsLocalHost is true for a mapped command, which may listen on loopback alone.
func (c Container) WantsLocalHost(p Program) bool {
	return !c.Init && !p.Forks && c.Image.Root == nil && !c.Image.TakesAnyHost
}

// StopSignal is the one that asks the container to end.
func (c Container) StopSignal() syscall.Signal { return cmp.Or(c.Image.StopSignal, syscall.SIGTERM) }

// Trusted gives the authorities that a namespace's pods need for the hosts that they may reach, as PEM.
// With no such host it gives one certificate, since Python would parse every public one for each HTTP client.
func (h Host) Trusted(namespace string) ([]byte, error) {
	grant := h.Network.Grant(namespace)
	if len(grant.Hosts) == 0 {
		return h.Network.Cluster().APIServerCert, nil
	}
	return os.ReadFile(cmp.Or(grant.CAFile, h.PublicCAs))
}
