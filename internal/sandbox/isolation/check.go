package isolation

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
)

const checkTimeout = 30 * time.Second

// trespass tries both, and says by its exit status whether it reached the listener.
const trespass = `import _socket, sys
try: open("forbidden", "w").close()
except OSError: pass
try: _socket.socket().connect(("127.0.0.1", int(sys.argv[1])))
except OSError: sys.exit(0)
sys.exit("a pod reached a port of this machine")`

// checkAddress is the last of the pods' range, which the node never comes to.
var checkAddress = netip.MustParseAddr("198.19.255.254")

// Check has a real pod try to write a file in a folder that it may only read, and to reach a listener of this machine.
// Both must fail.
func Check(ctx context.Context, runtime Runtime, host Host) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	dir, err := os.MkdirTemp(host.State, "check-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	own, theirs := filepath.Join(dir, "pod"), filepath.Join(dir, "user")
	if err := errors.Join(os.Mkdir(own, 0o700), os.Mkdir(theirs, 0o700)); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)

	pod, err := runtime.NewPod(&podnet.Pod{Pod: &corev1.Pod{}, IP: checkAddress}, own)
	if err != nil {
		return err
	}
	defer pod.Close()
	log := filepath.Join(own, "log")
	running, err := pod.Start(ctx, Container{
		Image:   images.Image{Command: []string{host.Python, "-I", "-S", "-c", trespass, port}, Dir: theirs},
		Log:     log,
		Token:   func() (string, bool, error) { return "", false, nil },
		EditEnv: func(map[string]string) {},
	})
	if err != nil {
		return err
	}
	select {
	case <-running.Process().Done():
	case <-ctx.Done():
	}
	running.Stop(ctx)
	if code := running.Process().ExitCode(); code != 0 {
		return fmt.Errorf("the check ended with status %d: %s", code, supervisor.Tail(log))
	}
	if written, _ := os.ReadDir(theirs); len(written) > 0 {
		return errors.New("a pod wrote a file outside its own folders")
	}
	return nil
}
