package integration

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/supervisor"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// home is a temporary folder with a space in its name. unpacked is the release archive, inside it.
var home, unpacked string

func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); regexp.MustCompile(`^(E2E_|GATEWAY_|OPERATOR_|HELM_|KUBECONFIG|GITHUB_STEP|MAKE)`).MatchString(name) && name != "E2E_CACHE" {
			_ = os.Unsetenv(name)
		}
	}
	var err error
	if home, err = os.MkdirTemp("", "kaos integration "); err == nil {
		err = build()
	}
	code := 1
	if err != nil {
		fmt.Println(err)
	} else {
		code = m.Run()
	}
	stopShared()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

// build keeps the default for cgo, so that Go reuses what it has compiled already.
func build() error {
	cmd := exec.Command("bash", "-ec", `
		CGO_ENABLED=$(go env CGO_ENABLED) PLATFORMS=linux/$(go env GOARCH) VERSION=test DIST_DIR=$0 hack/dist.sh
		go build -ldflags='-s -w' -o "$0/faulty" ./integration/faulty
		cd "$0"; sha256sum --check ./*checksums.txt; tar -xzf ./*.tar.gz
		./faulty tools bubblewrap control-plane agent litellm fastmcp helm kubectl`, home)
	cmd.Dir, unpacked = "..", filepath.Join(home, "kaos-acceptance_test_linux_"+runtime.GOARCH)
	_, err := supervisor.Output(context.Background(), cmd)
	return err
}

// A user has a working folder and variables of their own.
type user struct {
	*WithT
	t   *testing.T
	dir string
	env []string
}

func newUser(t *testing.T, env ...string) user {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(2 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	dir, err := os.MkdirTemp(home, "user ")
	g.Expect(err).NotTo(HaveOccurred())
	return user{g, t, dir, append([]string{"TMPDIR=" + dir, "E2E_WORKDIR=" + dir, "GINKGO_NO_COLOR=true"}, env...)}
}

func wholeRuns() bool { return os.Getenv("WHOLE_RUNS") != "" }

// takesLong keeps a test out of the default run, which has to fit into CI's time.
func takesLong(t *testing.T) {
	if !wholeRuns() {
		t.Skip("it takes long; set WHOLE_RUNS=1")
	}
}

func (u user) with(env ...string) user {
	u.env = slices.Concat(u.env, env)
	return u
}

func (u user) path(name string) string { return filepath.Join(u.dir, name) }

func (u user) write(name, content string) string {
	u.Expect(os.MkdirAll(filepath.Dir(u.path(name)), 0o755)).To(Succeed())
	u.Expect(os.WriteFile(u.path(name), []byte(content), 0o755)).To(Succeed())
	return u.path(name)
}

// A job is a command in a process group of its own, as a shell would start it.
type job struct {
	user
	cmd  *exec.Cmd
	log  string
	done chan struct{}
}

func (u user) start(program string, args ...string) job {
	log, err := os.CreateTemp(u.dir, "output-")
	u.Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	j := job{user: u, cmd: exec.Command(program, args...), log: log.Name(), done: make(chan struct{})}
	j.cmd.Dir, j.cmd.Env, j.cmd.Stdout, j.cmd.Stderr = u.dir, append(os.Environ(), u.env...), log, log
	j.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	u.Expect(j.cmd.Start()).To(Succeed())
	go func() {
		_ = j.cmd.Wait()
		close(j.done)
	}()
	u.t.Cleanup(func() { _ = j.cmd.Process.Kill() })
	return j
}

// suite starts the packaged command.
func (u user) suite(args ...string) job {
	return u.start(filepath.Join(unpacked, "kaos-acceptance"), args...)
}

// faulty starts the suite that fails on purpose.
func (u user) faulty(args ...string) job {
	return u.start(filepath.Join(home, "faulty"), args...)
}

func (j job) output() string {
	text, _ := os.ReadFile(j.log)
	return string(text)
}

func (j job) ends(success bool) string {
	j.t.Helper()
	j.Eventually(j.done).WithTimeout(10*time.Minute).Should(BeClosed(), j.output)
	j.Expect(j.cmd.ProcessState.Success()).To(Equal(success), j.output)
	return j.output()
}

func (j job) succeeds() string {
	j.t.Helper()
	return j.ends(true)
}

func (j job) fails() string {
	j.t.Helper()
	return j.ends(false)
}

// isBadInput expects exit status 2.
func (j job) isBadInput() string {
	j.t.Helper()
	output := j.fails()
	j.Expect(j.cmd.ProcessState.ExitCode()).To(Equal(2), output)
	return output
}

func (j job) signalGroup(signal syscall.Signal) {
	j.Expect(syscall.Kill(-j.cmd.Process.Pid, signal)).To(Succeed())
}

func (u user) result() report.Run {
	u.t.Helper()
	run, err := report.Read(u.path("artifacts/run.json"))
	u.Expect(err).NotTo(HaveOccurred())
	return run
}

func (u user) spec(part string) report.Spec {
	u.t.Helper()
	var found report.Spec
	u.Expect(u.result().Specs).To(ContainElement(HaveField("Text", ContainSubstring(part)), &found))
	return found
}

// refused expects a run to end with one problem, before any spec.
func (u user) refused(cause ...string) {
	u.t.Helper()
	u.suite(oneQuickSpec).fails()
	run := u.result()
	for _, part := range cause {
		u.Expect(run.Problem).To(ContainSubstring(part))
	}
	u.Expect(run.Specs).NotTo(ContainElement(HaveField("Failure", Not(BeNil()))))
	u.Expect(run.Seconds).To(BeNumerically("<", 15))
}

const oneQuickSpec = "--focus=is set on an accepted route for an MCPServer"
