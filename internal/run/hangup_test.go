package run

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAClosedTerminalEndsTheContextAndNotTheProgram(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("the tests run under nohup")
	}
	defer signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	g, ctx := NewWithT(t), UntilSignal()
	g.Expect(syscall.Kill(os.Getpid(), syscall.SIGHUP)).To(Succeed())
	g.Eventually(ctx.Done()).WithTimeout(10 * time.Second).Should(BeClosed())
}
