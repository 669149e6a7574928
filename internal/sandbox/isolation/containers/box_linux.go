package containers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
)

const (
	setUpTimeout  = time.Minute
	setUpInterval = 2 * time.Millisecond
)

// holdOpen keeps a container there for a fork to join, until its input is closed.
var holdOpen = []string{"/bin/sh", "-c", "read -r _"}

type boxSpec struct {
	isolation.Container
	program isolation.Program
	user    user
	dir     string
	// mounts are options of bubblewrap.
	mounts []string
}

// A box is bubblewrap's process, with the container that it has made.
type box struct {
	*supervisor.Process
	// first is the container's first process, with which all others end. It leads the program's process group.
	first *os.Process
	pid   int
}

func (p *pod) boxOptions(spec boxSpec) []string {
	options := []string{
		"--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--new-session", "--die-with-parent",
		"--cap-drop", "ALL", "--uid", strconv.Itoa(spec.user.id), "--gid", strconv.Itoa(spec.user.group),
		"--hostname", p.hostname(), "--chdir", spec.dir, "--clearenv",
	}
	for name, value := range spec.program.Env {
		options = append(options, "--setenv", name, value)
	}
	return append(options, spec.mounts...)
}

// startBox returns once the container is set up, or has ended.
func (p *pod) startBox(ctx context.Context, spec boxSpec) (*box, error) {
	options := p.boxOptions(spec)
	if slices.ContainsFunc(options, func(option string) bool { return strings.ContainsRune(option, 0) }) {
		return nil, errors.New("a variable has a NUL byte, which no process can be given")
	}
	// The options have the pod's secrets, and any user of the machine can read a process's arguments.
	if err := os.WriteFile(spec.Log+".options", []byte(strings.Join(options, "\x00")+"\x00"), 0o600); err != nil {
		return nil, err
	}
	optionsFile, err := os.Open(spec.Log + ".options")
	if err != nil {
		return nil, err
	}
	defer optionsFile.Close()
	info, infoOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer info.Close()
	defer infoOut.Close()

	inNetwork := confine.Launch{Rules: confine.Rules{Namespaces: p.network.Namespaces()}, Dir: "/"}
	launcher, err := inNetwork.Save(p.runtime.Python, spec.Log+".box")
	if err != nil {
		return nil, err
	}
	words := spec.program.Words
	if spec.program.Forks {
		words = holdOpen
	}
	cmd := launcher.Command(append([]string{p.runtime.bwrap, "--args", "3", "--info-fd", "4", "--"}, words...)...)
	cmd.ExtraFiles = []*os.File{optionsFile, infoOut}
	if spec.program.Forks {
		if _, err := cmd.StdinPipe(); err != nil { // it stays open until the box ends
			return nil, err
		}
	}
	b := &box{}
	if b.Process, err = supervisor.StartLogged(cmd, spec.Log); err != nil {
		return nil, err
	}
	_ = infoOut.Close()
	if err := b.awaitSetUp(ctx, info); err != nil || spec.program.Forks && b.hasEnded() {
		b.kill()
		return nil, errors.Join(fmt.Errorf("the container cannot be set up: %s", supervisor.Tail(spec.Log)), err)
	}
	return b, nil
}

// awaitSetUp keeps any other process from joining a container that still has the machine's files.
// bubblewrap starts the new session as the last step before the program.
func (b *box) awaitSetUp(ctx context.Context, info *os.File) error {
	var started struct {
		Pid int `json:"child-pid"`
	}
	_ = info.SetReadDeadline(time.Now().Add(setUpTimeout)) // a pipe has deadlines
	if err := json.NewDecoder(info).Decode(&started); err != nil {
		return err
	}
	b.pid = started.Pid
	b.first, _ = os.FindProcess(started.Pid) // it never fails on Linux
	return wait.PollUntilContextTimeout(ctx, setUpInterval, setUpTimeout, true, func(context.Context) (bool, error) {
		session, _ := unix.Getsid(started.Pid)
		return session == started.Pid || b.hasEnded(), nil
	})
}

func (b *box) hasEnded() bool {
	select {
	case <-b.Done():
		return true
	default:
		return false
	}
}

// namespaces has the user's last, since joining that gives up the right to join the others.
func (b *box) namespaces() (paths []string) {
	for _, kind := range []string{"ipc", "uts", "pid", "mnt", "user"} {
		paths = append(paths, fmt.Sprintf("/proc/%d/ns/%s", b.pid, kind))
	}
	return paths
}

// signal goes to the program and its children.
func (b *box) signal(signal syscall.Signal) {
	if !b.hasEnded() {
		_ = syscall.Kill(-b.pid, signal)
	}
}

func (b *box) kill() {
	if b.first != nil {
		_ = b.first.Kill() // it may have ended
		_ = b.first.Release()
	}
	b.Kill()
}
