package egress

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// WayOut ends each refusal.
const WayOut = "--isolation=none runs the scenario with no policy, and its pods then reach whatever the cluster lets them"

// One failed connection may be a lost packet.
const failuresInARow = 3

// A Check shows that a policy is enforced: a connection that works without it fails with it, while its peer stays up.
type Check struct {
	// Connect has one of our pods in the scenario's namespace dial a pod of the run in another. It gives why that failed, or "".
	Connect func(context.Context) (problem string, err error)
	// Open lets that connection through the policies that the cluster puts into each namespace.
	Open func(context.Context) error
	// Confine applies the policy, and takes back what Open allowed to leave.
	Confine func(context.Context) error
	// PeerIsUp is nil while the pod that was dialled still runs and answers.
	PeerIsUp func(context.Context) error
	// Limit is how long the cluster may take to load a policy, which is a second or two as a rule.
	Limit time.Duration
}

// Run leaves the policy applied. It returns nil only if it has seen the policy at work.
func (c Check) Run(ctx context.Context) error {
	if err := c.seeConnection(ctx); err != nil {
		return Unchecked(err)
	}
	if err := c.Confine(ctx); err != nil {
		return Unchecked(err)
	}
	began := time.Now()
	for failures := 0; failures < failuresInARow; {
		problem, err := c.Connect(ctx)
		switch {
		case err != nil:
			return Unchecked(err)
		case problem != "":
			failures++
		case time.Since(began) > c.Limit:
			seen := fmt.Sprintf("%s after the policy was applied, a pod under it still reaches another namespace. "+
				"The cluster's network enforces none, or a policy of the cluster's own allows all egress", c.Limit)
			return refusal("the cluster does not enforce the scenario's NetworkPolicy", seen)
		default:
			failures = 0
			time.Sleep(min(5*timeouts.Poll, c.Limit/10))
		}
	}
	if err := c.PeerIsUp(ctx); err != nil {
		return Unchecked(err)
	}
	return nil
}

func (c Check) seeConnection(ctx context.Context) error {
	connects := func(ctx context.Context) error {
		problem, err := c.Connect(ctx)
		if problem != "" {
			return errors.New("even without the policy, the scenario's namespace does not reach the run's own: " + problem)
		}
		return err
	}
	if connects(ctx) == nil {
		return nil
	}
	if err := c.Open(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	return cluster.Until(ctx, connects)
}

// Unchecked refuses a scenario whose policy could not be seen at work.
func Unchecked(err error) error {
	return refusal("the scenario's NetworkPolicy could not be checked", err.Error())
}

func refusal(cause, seen string) error {
	return &failure.Failure{
		Cause:    cause + ", so none of its pods was started; --isolation=none runs it without one",
		Expected: "a cluster that keeps the scenario's pods inside their namespace",
		Observed: seen + ".\n" + WayOut,
		Layer:    failure.InCluster,
	}
}
