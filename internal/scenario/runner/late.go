package runner

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
)

// lateWait is how long after a call its server's late requests are waited for.
const lateWait = 5 * time.Second

// A Past is one playing of a case, with the late requests that it caused.
type Past struct {
	// Name is what Playing was.
	Name string
	// Turns are those that were played.
	Turns []format.Turn
	// Saved has all the values that they saved.
	Saved format.Saved
	// Late has the requests as its steps.
	Late checker.Trace
	// lastCall is when a turn last ended that had called a server.
	lastCall time.Time
}

// A history finds the case to which a late request belongs.
type history struct {
	cases []*Past
	// callers has, for each server, the cases that called it, oldest first.
	callers map[string][]pastCall
}

type pastCall struct {
	at int64
	by *Past
}

func (h *history) addTurn(past *Past, t format.Turn, reading reader.Reading) {
	if h.callers == nil {
		h.callers = map[string][]pastCall{}
	}
	if past.Turns == nil {
		h.cases = append(h.cases, past)
	}
	past.Turns = append(past.Turns, t)
	past.Late.Tools = append(past.Late.Tools, reading.Tools...)
	for _, e := range reading.Events {
		// A server's call of another one may itself be late.
		if e.Kind == proxy.Tool && !slices.ContainsFunc(reading.Late, func(late reader.Late) bool { return late.At == e.Began }) {
			h.callers[e.To] = append(h.callers[e.To], pastCall{e.Began, past})
			past.lastCall = time.Now()
		}
	}
	h.addLate(reading.Late)
}

// addBetween is for the time after a turn. What passes before the first is part of the application's start.
func (h *history) addBetween(reading reader.Reading) {
	if len(h.cases) == 0 {
		return
	}
	last := &h.cases[len(h.cases)-1].Late
	last.Steps = append(last.Steps, reading.Steps...)
	last.Gaps = append(last.Gaps, reading.Gaps...)
	h.addLate(reading.Late)
}

func (h *history) addLate(requests []reader.Late) {
	for _, late := range requests {
		owner := h.ownerOf(late)
		owner.Late.Steps = append(owner.Late.Steps, late.Step)
	}
}

// ownerOf gives the last case that called the server. A server that none called may work off a queue, so that is the newest case's.
func (h *history) ownerOf(late reader.Late) *Past {
	newest := pastCall{by: h.cases[len(h.cases)-1]}
	for _, server := range late.Servers {
		for _, call := range slices.Backward(h.callers[server]) {
			if call.at < late.At {
				if call.at > newest.at {
					newest = call
				}
				break
			}
		}
	}
	return newest.by
}

// forbiddenIn gives the steps that a turn must never take.
func forbiddenIn(t format.Turn) []format.Step {
	steps := slices.Clone(t.Expect.Never)
	for _, step := range t.Expect.Steps {
		if step.IsForbidden() {
			steps = append(steps, step)
		}
	}
	return steps
}

// lateUntil gives the time until which a late request could break some case's never, and whether there is such a case.
func (c *Runner) lateUntil() (until time.Time, matters bool) {
	serversCall := c.CallsServers()
	couldBeLate := func(step format.Step) bool { return step.HTTP != "" || step.Tool != "" && serversCall }
	for _, past := range c.history.cases {
		for _, t := range past.Turns {
			forbidden := forbiddenIn(t)
			matters = matters || len(forbidden) > 0
			if slices.ContainsFunc(forbidden, couldBeLate) && past.lastCall.Add(lateWait).After(until) {
				until = past.lastCall.Add(lateWait)
			}
		}
	}
	return until, matters
}

// AwaitLate waits for late requests, once all cases have been played. It gives the cases that caused any.
func (c *Runner) AwaitLate(ctx context.Context) (causes []*Past, err error) {
	until, matters := c.lateUntil()
	if !matters {
		return nil, nil
	}
	select {
	case <-time.After(time.Until(until)):
	case <-ctx.Done():
	}
	record, err := c.order(ctx, http.MethodDelete, nil)
	if err != nil {
		return nil, err
	}
	if record.Case == "" {
		return nil, errRecordLost
	}
	c.history.addBetween(c.read(format.Turn{}, record, checker.Trace{}))
	for _, past := range c.history.cases {
		if past.Late.Steps != nil || past.Late.Gaps != nil {
			past.Late.Tools = append(past.Late.Tools, c.inventory.tools...)
			past.Late.Unlisted = c.inventory.unlisted
			causes = append(causes, past)
		}
	}
	return causes, nil
}
