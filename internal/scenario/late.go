package scenario

import (
	"context"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/play"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
)

// lateCheckLimit leaves time for a judge.
const lateCheckLimit = 5 * time.Minute

// checkLateRequests makes each case red that caused a forbidden request after its call had ended.
func (o Options) checkLateRequests(ctx context.Context, run *session.Session, cast *play.Cast) {
	if run.Lost() {
		return
	}
	causes, err := cast.AwaitLate(ctx)
	worker.Must(err)
	checker := trial{Options: o, run: run, cast: cast}.checker()
	for _, past := range causes {
		for _, turn := range past.Turns {
			if found := checker.Forbidden(ctx, turn, past.Late); found != nil {
				found.Cause += "; that was after the call which this case made had ended"
				worker.FailEarlier(past.Name, *found)
				break
			}
		}
	}
}
