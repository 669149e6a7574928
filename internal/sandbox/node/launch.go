package node

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/forkserver"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
)

const tokenSeconds = 30 * 24 * 60 * 60

// start turns the container's spec and its image's entry into a process.
func (c *container) start(image images.Image, log string) (*supervisor.Process, error) {
	home := filepath.Join(c.pod.dir, "home")
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	podEnv, err := c.resolveEnv()
	if err != nil {
		return nil, err
	}
	mounts, err := c.mountVolumes(podEnv)
	if err != nil {
		return nil, err
	}
	localPorts, variables, err := c.mapVariables(image)
	if err != nil {
		return nil, err
	}
	fromPod := func(words []string) []string {
		return swapPortFlag(mapEach(words, func(word string) string { return mounts.localPath(expand(word, podEnv)) }), localPorts)
	}
	fromMap := func(word string) string { return mounts.localPath(expand(word, variables, podEnv)) }

	command, args := mapEach(image.Command, fromMap), fromPod(c.Args)
	switch {
	case c.init && image.InitCommand != nil:
		command, args = image.InitCommand, nil
	case image.Interpreter != nil && len(c.Command) > 0:
		command = fromPod(c.Command)
	case image.Args != nil:
		args = mapEach(image.Args, fromMap)
	}

	env := map[string]string{"HOME": home, "TMPDIR": home, "HOSTNAME": c.pod.Name, "PATH": "/usr/bin:/bin", "PYTHONUNBUFFERED": "1"}
	for name, value := range podEnv {
		env[name] = mounts.localPath(value)
	}
	maps.Copy(env, c.pod.node.NetworkEnv(c.pod.Namespace, c.pod.Name))
	for name, value := range image.Env {
		env[name] = fromMap(value)
	}
	c.pod.node.EditEnv(c.pod.Namespace, c.pod.Name, env)

	request := forkserver.Request{Args: slices.Concat(command[1:], args), Env: env, Dir: home, Log: log, Ports: localPorts}
	if mounted := mounts.localPath(c.WorkingDir); mounted != c.WorkingDir {
		request.Dir = mounted
	}
	request.Dir = cmp.Or(image.Dir, request.Dir)
	c.update(func() { c.running = launched{Request: request, mounts: mounts, interpreter: image.Interpreter} })
	if image.Interpreter != nil && slices.Contains([]string{"python", "python3"}, command[0]) {
		return image.Interpreter.Fork(c.pod.alive, request)
	}
	c.pod.cold.Store(true)
	return startCold(command[0], request)
}

func startCold(program string, request forkserver.Request) (*supervisor.Process, error) {
	if !filepath.IsAbs(program) {
		return nil, fmt.Errorf("the sandbox cannot run %q from a built-in image, only python; map another image in E2E_IMAGE_MAP", program)
	}
	cmd := exec.Command(program, request.Args...)
	cmd.Dir = request.Dir
	for name, value := range request.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return supervisor.StartLogged(cmd, request.Log)
}

// mapVariables gives the container's local ports, and the $(VARIABLES) that an image map may use.
func (c *container) mapVariables(image images.Image) (map[int32]int, map[string]string, error) {
	var podPorts []int32
	for _, declared := range c.Ports {
		podPorts = append(podPorts, declared.ContainerPort)
	}
	podPorts = append(podPorts, c.probedPort(c.ReadinessProbe), c.probedPort(c.LivenessProbe), c.probedPort(c.StartupProbe))

	localPorts, variables := map[int32]int{}, map[string]string{}
	for _, port := range slices.DeleteFunc(podPorts, func(port int32) bool { return port == 0 }) {
		local, err := c.pod.localPort(port)
		if err != nil {
			return nil, nil, err
		}
		if len(localPorts) == 0 {
			variables["PORT"] = strconv.Itoa(local)
		}
		localPorts[port], variables[fmt.Sprint("PORT_", port)] = local, strconv.Itoa(local)
	}
	if strings.Contains(fmt.Sprint(image.Command, image.Args, image.Env), "$(KUBECONFIG)") {
		variables["KUBECONFIG"] = filepath.Join(c.pod.dir, "kubeconfig")
		if err := c.pod.writeKubeconfig(variables["KUBECONFIG"]); err != nil {
			return nil, nil, err
		}
	}
	return localPorts, variables, nil
}

func (p *pod) writeKubeconfig(path string) error {
	if p.Spec.ServiceAccountName == "" {
		return errors.New("$(KUBECONFIG) acts as the pod's ServiceAccount, and this pod names none")
	}
	token, err := p.token(authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenSeconds))})
	if err != nil {
		return err
	}
	return p.node.WriteKubeconfig(path, token)
}

// swapPortFlag replaces the value of --port with the local port that stands for it.
func swapPortFlag(args []string, localPorts map[int32]int) []string {
	for i := 1; i < len(args); i++ {
		if port, err := strconv.ParseInt(args[i], 10, 32); err == nil && args[i-1] == "--port" && localPorts[int32(port)] != 0 {
			args[i] = strconv.Itoa(localPorts[int32(port)])
		}
	}
	return args
}

func mapEach(words []string, change func(string) string) []string {
	changed := make([]string, len(words))
	for i, word := range words {
		changed[i] = change(word)
	}
	return changed
}
