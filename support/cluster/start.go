package cluster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"time"
)

// Looking for trouble takes several requests. So a look comes late, when most pods have started, and ever more rarely.
const (
	shortestPause = 500 * time.Millisecond
	longestPause  = 3 * time.Second
)

// ErrRefused marks a resource that the operator will make no pod for.
var ErrRefused = errors.New("the operator refuses it")

// refusedForGood matches an operator's status. Ref.Trouble knows the reasons of the pod itself.
var refusedForGood = regexp.MustCompile(`^Failed to construct|not supported by ModelAPI|configYaml`)

// A Start watches a workload's new pod, for whoever waits for it.
type Start struct {
	workload      Ref
	began, looked time.Time
	trouble       error
}

// WatchStart makes no request.
func (r Ref) WatchStart() *Start {
	now := time.Now()
	return &Start{workload: r, began: now, looked: now}
}

// Trouble gives what kept the pod from starting at the last look, or nil. It is hopeless where waiting cannot help.
// Call it at each poll.
func (s *Start) Trouble(ctx context.Context) error {
	pause := min(max(shortestPause, time.Since(s.began)/3), longestPause)
	if time.Since(s.looked) > pause {
		s.trouble = s.look(ctx)
		s.looked = time.Now()
	}
	return s.trouble
}

func (s *Start) look(ctx context.Context) error {
	// An Agent is also Failed while something that it needs is missing, and then recovers.
	state, _ := s.workload.State(ctx)
	if state.Status.Phase == "Failed" && (state.IsRefused() || refusedForGood.MatchString(state.Status.Message)) {
		return Hopeless(fmt.Errorf("%w: %s", ErrRefused, state.GomegaString()))
	}
	return s.workload.Trouble(ctx)
}
