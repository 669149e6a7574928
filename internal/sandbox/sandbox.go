// Package sandbox is the embedded target: a real Kubernetes control plane, gateway and
// KAOS runtimes, on this machine. It needs neither Docker nor root.
// Its isolation guards against accidents, and not against hostile code.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/ports"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/defects"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/images"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/isolation"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/node"
	"github.com/kaos-acceptance/kaos-acceptance/internal/sandbox/podnet"
	"github.com/kaos-acceptance/kaos-acceptance/internal/tools"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

var errStopped = errors.New("the sandbox was stopped")

// A Sandbox is a running target.
type Sandbox struct {
	Description
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string
	// GatewayURL has a secret path.
	GatewayURL string
	// Python is the interpreter of the agent runtime's environment.
	Python string

	options  Options
	life     context.Context
	end      context.CancelCauseFunc
	running  sync.WaitGroup
	release  func()
	ports    ports.Pool
	network  *podnet.Network
	runtime  isolation.Runtime
	node     *node.Node
	injector defects.Injector
	grants   grants
	// images has the built-in ones, with the user's map over them.
	images images.Map

	found       *installed
	client      *cluster.Client
	stopStandIn func()
	// operator is the command of Options.Operator, if that is set.
	operator atomic.Pointer[[]string]
}

// Start installs what is missing, and returns once every runtime is preloaded. ctx limits only the start.
func Start(ctx context.Context, options Options) (*Sandbox, error) {
	if options.Progress == nil {
		options.Progress = io.Discard
	}
	mapped, err := loadImageMap(options.ImageMap)
	if err != nil {
		return nil, err
	}
	cache, err := tools.Open(options.Progress)
	if err != nil {
		return nil, err
	}
	found, err := install(ctx, cache, options)
	if err != nil {
		return nil, err
	}

	s := &Sandbox{options: options, Python: found.of(component.Agent).Bin("python"), Description: Description{Settings: options.Fingerprints()}}
	s.operator.Store(&found.operator)
	if s.Dir, s.release, err = claimStateDir(); err != nil {
		return nil, err
	}
	s.life, s.end = context.WithCancelCause(context.WithoutCancel(ctx))
	limit := options.limits().Start
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("not up after %s; on a busy machine, raise E2E_TIMEOUT_SCALE", limit))
	defer cancel()
	defer context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })()
	if err := s.boot(found, mapped, options); err != nil {
		s.end(err) // keeps the first cause, such as the part that died
		err = context.Cause(s.life)
		s.Stop()
		return nil, fmt.Errorf("the sandbox did not start: %w", err)
	}
	return s, nil
}

// Done closes when the sandbox is stopped or one of its parts dies.
func (s *Sandbox) Done() <-chan struct{} { return s.life.Done() }

// Stop ends every process and removes the sandbox's files.
func (s *Sandbox) Stop() {
	s.end(errStopped)
	s.running.Wait()
	if s.runtime != nil {
		s.runtime.Close()
	}
	s.ports.Close()
	s.release()
}

// fail ends the sandbox, and leaves the reason where every process of a run can read it.
func (s *Sandbox) fail(part, detail string) {
	if s.life.Err() == nil {
		err := fmt.Errorf("the sandbox's %s stopped: %s", part, detail)
		draft := s.failurePath() + ".new" // renamed, so that no reader sees half of it
		if os.WriteFile(draft, []byte(err.Error()), 0o600) == nil {
			_ = os.Rename(draft, s.failurePath())
		}
		s.end(err)
	}
}

// A rare collection saves CPU time. These soft limits keep the heaps from growing with it.
var memoryLimits = map[string]string{"API server": "900MiB"}

// With every core each, the parts spend their time waking threads that find no core.
var halfOfTheCores = fmt.Sprint(max(1, runtime.NumCPU()/2))

func (s *Sandbox) launch(name, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.Dir, []string{"HOME=" + s.Dir, "ETCD_UNSUPPORTED_ARCH=arm64", "GOGC=300", "GOMAXPROCS=" + halfOfTheCores, "GOMEMLIMIT=" + cmp.Or(memoryLimits[name], "150MiB")}
	process, err := supervisor.StartLogged(cmd, s.logPath(name))
	if err != nil {
		return fmt.Errorf("starting the %s: %w; delete %s to have it installed again", name, err, filepath.Dir(filepath.Dir(program)))
	}
	s.watch(name, process, s.logPath(name))
	return nil
}

// watch ties a process and the sandbox together: the end of either ends the other.
func (s *Sandbox) watch(name string, process *supervisor.Process, log string) {
	s.running.Go(func() {
		select {
		case <-process.Done():
			s.fail(name, exitDetail(process.ExitCode(), log))
		case <-s.life.Done():
			process.Kill()
		}
	})
}

func exitDetail(code int, log string) string {
	return fmt.Sprintf("exit status %d. Its log ends:\n%s", code, supervisor.Tail(log))
}

func (d Description) logPath(name string) string {
	return filepath.Join(d.Dir, strings.ReplaceAll(name, " ", "-")+".log")
}
