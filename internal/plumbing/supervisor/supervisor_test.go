package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// family prints the ids of a process and its child, and waits. Neither heeds SIGTERM.
const family = `trap '' TERM; sleep 600 & echo $$ $!; wait`

func TestMain(m *testing.M) {
	if os.Getenv("SUPERVISOR_TEST_OWNER") == "" {
		os.Exit(m.Run())
	}
	cmd := exec.Command("sh", "-c", family)
	cmd.Stdout = os.Stdout
	fmt.Println(Run(context.Background(), cmd))
}

func TestNoChildOutlivesAKilledOwner(t *testing.T) {
	g := NewWithT(t)
	owner := exec.Command(os.Args[0])
	owner.Env = append(os.Environ(), "SUPERVISOR_TEST_OWNER=1")
	out, err := owner.StdoutPipe()
	g.Expect(errors.Join(err, owner.Start())).To(Succeed())
	var child, grandchild int
	g.Expect(fmt.Fscan(out, &child, &grandchild)).To(Equal(2))

	g.Expect(owner.Process.Kill()).To(Succeed())
	// Both hold the pipe, so it ends only when both have.
	ended := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, out)
		close(ended)
	}()
	g.Eventually(ended).WithTimeout(10 * time.Second).Should(BeClosed())
	g.Expect(owner.Wait()).To(MatchError("signal: killed"))
}

func TestStopIsGracefulUntilItsDeadline(t *testing.T) {
	for program, wantCode := range map[string]int{`trap 'exit 7' TERM; echo up; while :; do sleep 1; done`: 7, family: 137} {
		g := NewWithT(t)
		log := filepath.Join(t.TempDir(), "log")
		process, err := StartLogged(exec.Command("sh", "-c", program), log)
		g.Expect(err).NotTo(HaveOccurred())
		g.Eventually(Tail).WithArguments(log).WithTimeout(10 * time.Second).ShouldNot(BeEmpty())

		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		process.Stop(ctx, syscall.SIGTERM)
		cancel()
		g.Expect(process.ExitCode()).To(Equal(wantCode))
	}
}

func TestAnErrorEndsWithTheLastOutput(t *testing.T) {
	_, err := Output(t.Context(), exec.Command("sh", "-c", "seq 100; echo the cause >&2; exit 3"))
	NewWithT(t).Expect(err).To(MatchError(And(HavePrefix("sh exited with status 3:\n90\n"), HaveSuffix("100\nthe cause"))))
}
