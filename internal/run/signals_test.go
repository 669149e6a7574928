package run

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestEachSignalReachesARunOnce(t *testing.T) {
	for name, c := range map[string]struct {
		cause  error
		caught []os.Signal
		want   []string
	}{
		"Ctrl-C":               {signalled{os.Interrupt}, []os.Signal{os.Interrupt}, []string{"interrupt"}},
		"Ctrl-C twice":         {signalled{os.Interrupt}, []os.Signal{os.Interrupt, os.Interrupt}, []string{"interrupt", "interrupt"}},
		"Ctrl-C, then SIGTERM": {signalled{os.Interrupt}, []os.Signal{os.Interrupt, syscall.SIGTERM}, []string{"interrupt", "abandon"}},
		"Ctrl-C as it began":   {signalled{os.Interrupt}, nil, []string{"interrupt"}},
		"SIGTERM":              {signalled{syscall.SIGTERM}, []os.Signal{syscall.SIGTERM}, []string{"abandon"}},
		"the caller gives up":  {errors.New("enough"), nil, []string{"abandon"}},
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(c.cause)
		caught, done := make(chan os.Signal, 2), make(chan struct{})
		for _, signal := range c.caught {
			caught <- signal
		}
		var passed []string
		pass := func(what string) {
			passed = append(passed, what)
			if len(caught) == 0 {
				close(done)
			}
		}
		relay{caught: caught, interrupt: func() { pass("interrupt") }, abandon: func() { pass("abandon") }}.until(ctx, done)
		NewWithT(t).Expect(passed).To(Equal(c.want), name)
	}
}

func TestASecondCtrlCOutsideARunEndsTheProgram(t *testing.T) {
	const asProgram = "TEST_AS_PROGRAM"
	if os.Getenv(asProgram) != "" {
		ctx := UntilSignal()
		fmt.Println("waiting")
		<-ctx.Done()
		fmt.Println("cleaning up")
		time.Sleep(time.Minute)
		return
	}
	g := NewWithT(t)
	caught := notify(os.Interrupt) // a child inherits an ignored signal, but not a caught one
	defer signal.Stop(caught)
	program := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	program.Env = append(os.Environ(), asProgram+"=1")
	output, err := program.StdoutPipe()
	g.Expect(errors.Join(err, program.Start())).To(Succeed())
	lines := bufio.NewReader(output)
	for _, want := range []string{"waiting\n", "cleaning up\n"} {
		g.Expect(lines.ReadString('\n')).To(Equal(want))
		g.Expect(program.Process.Signal(os.Interrupt)).To(Succeed())
	}
	g.Expect(program.Wait()).To(MatchError("signal: interrupt"))
}
