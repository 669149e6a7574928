package scenario

import (
	"context"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/runner"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
)

// lateCheckLimit leaves time for a judge.
const lateCheckLimit = 5 * time.Minute

// checkLateRequests makes each case red that caused a forbidden request after its call had ended.
func (o Options) checkLateRequests(ctx context.Context, run *session.Session, running *runner.Runner) {
	if run.Lost() {
		return
	}
	causes, err := running.AwaitLate(ctx)
	worker.Must(err)
	c := trial{Options: o, run: run, running: running}.checker()
	for _, past := range causes {
		for _, turn := range past.Turns {
			turn, _ = turn.With(past.Saved) // a value that does not fit has made the case red already
			if found := c.Forbidden(ctx, turn, past.Late); found != nil {
				found.Cause += "; that was after the call which this case made had ended"
				worker.FailEarlier(past.Name, *found)
				break
			}
		}
	}
}
