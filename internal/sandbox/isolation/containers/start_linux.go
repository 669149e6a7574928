package containers

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/controlplane"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/forkserver"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

// workingDir is that of KAOS's own images.
const workingDir = "/app"

func (p *pod) Start(ctx context.Context, c isolation.Container) (isolation.Running, error) {
	user, err := userOf(p.Spec.SecurityContext, c)
	if err != nil {
		return nil, err
	}
	given, err := p.writeGivenFiles(c, user)
	if err != nil {
		return nil, err
	}
	program, err := c.Program(isolation.Surroundings{
		Defaults:   p.defaultEnv(c, user),
		Overrides:  given.env,
		Port:       func(port int32) int { return int(port) },
		Path:       func(word string) string { return word },
		Kubeconfig: kubeconfigPath,
	})
	if err != nil {
		return nil, err
	}
	if c.WantsLocalHost(program) {
		p.WantsLocalHost.Store(true)
	}
	if c.Image.Root == nil && !c.Init {
		p.isMapped.Store(true)
	}

	launch := confine.Launch{Env: program.Env, Dir: dirOf(c)}
	mounts, err := p.runtime.mounts(c, program, append(given.mounts, c.Mounts...), []string{launch.Dir, user.home})
	if err != nil {
		return nil, err
	}
	started := &container{stop: stopSignalOf(c)}
	started.box, err = p.startBox(ctx, boxSpec{Container: c, program: program, user: user, dir: launch.Dir, mounts: mounts})
	if err != nil {
		return nil, err
	}
	launch.Rules.Namespaces = append(p.network.Namespaces(), started.box.namespaces()...)
	started.launcher, err = launch.Save(p.runtime.Python, c.Log+".launch")
	if err == nil && program.Forks {
		started.fork, err = c.Image.Interpreter.Fork(ctx, forkserver.Request{
			Args: program.Words[1:], Env: launch.Env, Dir: launch.Dir, Log: c.Log, Rules: launch.Rules,
		})
	}
	if err != nil {
		started.box.kill()
		return nil, err
	}
	return started, nil
}

func (p *pod) defaultEnv(c isolation.Container, user user) map[string]string {
	env := map[string]string{
		"HOME": user.home, "HOSTNAME": p.hostname(),
		"KUBERNETES_SERVICE_HOST": controlplane.ServiceIP, "KUBERNETES_SERVICE_PORT": "443",
	}
	if c.Image.Root != nil {
		for _, variable := range c.Image.Root.Config.Env {
			name, value, _ := strings.Cut(variable, "=")
			env[name] = value
		}
	}
	return env
}

func dirOf(c isolation.Container) string {
	if c.Image.Root != nil {
		return cmp.Or(c.Spec.WorkingDir, c.Image.Root.Config.WorkingDir, "/")
	}
	return cmp.Or(c.Image.Dir, c.Spec.WorkingDir, workingDir)
}

// stopSignalOf reads a Dockerfile's STOPSIGNAL, which is a name or a number.
func stopSignalOf(c isolation.Container) syscall.Signal {
	if c.Image.Root == nil {
		return c.StopSignal()
	}
	written := strings.ToUpper(c.Image.Root.Config.StopSignal)
	number, _ := strconv.Atoi(written)
	return cmp.Or(syscall.Signal(number), unix.SignalNum(fmt.Sprint("SIG", strings.TrimPrefix(written, "SIG"))), c.StopSignal())
}

// A container implements isolation.Running.
type container struct {
	box *box
	// fork is nil where the box runs the program itself.
	fork     *supervisor.Process
	launcher confine.Launcher
	stop     syscall.Signal
}

func (c *container) Process() *supervisor.Process { return cmp.Or(c.fork, c.box.Process) }

func (c *container) Command(words []string) *exec.Cmd { return c.launcher.Command(words...) }

// OpenTerminal takes one of the container's own, so that a program there can find its name.
func (c *container) OpenTerminal() (outer, inner *os.File, err error) {
	terminals := fmt.Sprintf("/proc/%d/root/dev/pts/", c.box.pid)
	if outer, err = os.OpenFile(terminals+"ptmx", os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		return nil, nil, err
	}
	number, err := unix.IoctlGetInt(int(outer.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(outer.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		inner, err = os.OpenFile(fmt.Sprint(terminals, number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		_ = outer.Close()
	}
	return outer, inner, err
}

func (c *container) Stop(ctx context.Context) {
	defer c.box.kill()
	if c.fork != nil {
		c.fork.Stop(ctx, c.stop)
		return
	}
	c.box.signal(c.stop)
	select {
	case <-c.box.Done():
	case <-ctx.Done():
	}
}
