package run

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
)

// A signalled is the cause of a context that a signal has ended.
type signalled struct{ os.Signal }

func (s signalled) Error() string { return "stopped by the signal " + s.String() }

// UntilSignal gives a context that ends at Ctrl-C, at SIGTERM, or when the terminal closes.
// Outside a run, a second Ctrl-C ends the program at once.
func UntilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	interrupts := notify(os.Interrupt)
	ending := []os.Signal{syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		ending = append(ending, syscall.SIGHUP)
	}
	terminations := notify(ending...) // they stay caught, since timeout(1) sends one twice
	go func() {
		var first os.Signal
		select {
		case first = <-interrupts:
		case first = <-terminations:
		}
		signal.Stop(interrupts)
		cancel(signalled{first})
	}()
	return ctx
}

func notify(signals ...os.Signal) chan os.Signal {
	caught := make(chan os.Signal, 2)
	signal.Notify(caught, signals...)
	return caught
}

// A relay passes the end of a command's context on to its run, and each signal after that.
type relay struct {
	// caught has the signals since before the run began.
	caught <-chan os.Signal
	// interrupt is a Ctrl-C for the run, of which a second skips the cleanup, as it does with Ginkgo.
	interrupt func()
	// abandon leaves the run only a few seconds.
	abandon func()
}

func (r relay) until(ctx context.Context, done <-chan struct{}) {
	select {
	case <-done:
		return
	case <-ctx.Done():
	}
	first, wasSignal := errors.AsType[signalled](context.Cause(ctx))
	if wasSignal && len(r.caught) > 0 {
		<-r.caught // the same one
	}
	for next := first.Signal; ; {
		if next == os.Interrupt {
			r.interrupt()
		} else {
			r.abandon()
		}
		select {
		case <-done:
			return
		case next = <-r.caught:
		}
	}
}
