// Package isolation is the node's one interface for starting a container, running a command in it and dialling its ports.
// Its folders have the two ways to do that.
package isolation

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/confine"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

// A Runtime runs the pods of one sandbox.
type Runtime interface {
	// NewPod readies what a pod's containers share. It may keep files in dir.
	NewPod(pod *podnet.Pod, dir string) (Pod, error)
	// Listen gives a listener that pods can reach, if they start after it.
	Listen() (net.Listener, error)
	// Outside is how a program runs that is no pod and must reach nothing, such as an interpreter that preloads.
	Outside() confine.Launch
	// Flush tells the pod network of every refused call so far.
	Flush()
	// Close ends the runtime, after its pods.
	Close()
}

// A Pod is what its containers share.
type Pod interface {
	Start(ctx context.Context, c Container) (Running, error)
	// Dial connects as another pod would, and DialInside as a port-forward does.
	Dial(ctx context.Context, port int32) (net.Conn, error)
	DialInside(ctx context.Context, port int32) (net.Conn, error)
	// Close comes after the end of its containers.
	Close()
}

// Running is a container that has been started.
type Running interface {
	// Process is the one whose end is the container's.
	Process() *supervisor.Process
	// Command runs in the container, with its variables and folder.
	Command(words []string) *exec.Cmd
	// OpenTerminal gives both ends of a new one, for such a command.
	OpenTerminal() (outer, inner *os.File, err error)
	// Stop asks it to end, kills it when ctx ends first, and removes what is left.
	Stop(ctx context.Context)
}

// A Container is one run of one, with all that the node has looked up for it.
type Container struct {
	Spec  corev1.Container
	Init  bool
	Image images.Image
	// Env has the variables of its spec.
	Env    map[string]string
	Mounts []Mount
	// Log is the file for its output. Files of this run may have names that begin with it.
	Log string
	// Token gives one for the pod's ServiceAccount, and says whether that wants it mounted.
	Token func() (token string, mounted bool, err error)
	// EditEnv may change its variables just before it starts.
	EditEnv func(map[string]string)
}

// ErrNoAccount is Token's error for a ServiceAccount that does not exist.
var ErrNoAccount = errors.New("there is no such ServiceAccount")

// A Mount is a volume in a container.
type Mount struct {
	// Source is a file or a folder on this machine, and Path its place in the container.
	Source, Path string
	ReadOnly     bool
}

// A Host is what every runtime has of the sandbox.
type Host struct {
	Network *podnet.Network
	// Python runs confine's launcher.
	Python string
	// Tools is the tool cache, and State the sandbox's own folder.
	Tools, State string
	// Outputs are folders to which every pod may write.
	Outputs []string
	// PublicCAs is a PEM file.
	PublicCAs string
}
