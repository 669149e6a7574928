// Package timeouts names every time limit of a run.
package timeouts

import "time"

// Poll is the pause between two reads of a wait.
const Poll = 100 * time.Millisecond

// Limits depend on the target and on E2E_TIMEOUT_SCALE. A spec gets them from suite.Limits.
type Limits struct {
	// React is for the operator or an agent to act on a change. It is Eventually's default.
	React time.Duration
	// Ready is for a pod to start or go.
	Ready time.Duration
	// Route is for the gateway to reach a ready pod.
	Route time.Duration
	// Call is for one HTTP request, with its whole reply.
	Call time.Duration
	// Model is for a real model to be pulled and loaded.
	Model time.Duration
	// Page is for one example page.
	Page time.Duration
	// Quiet is how long something must not happen. It is Consistently's default.
	Quiet time.Duration
	// Preflight is for all checks of the target together.
	Preflight time.Duration
	// Leader is for an operator's first answer. After a restart it waits out the old pod's lease of 15 seconds.
	Leader time.Duration
	// Start is for a sandbox to start.
	Start time.Duration
}

// OnSandbox gives the sandbox's limits, multiplied by scale.
func OnSandbox(scale float64) Limits {
	return Limits{
		React:     seconds(15 * scale),
		Ready:     seconds(45 * scale),
		Route:     seconds(20 * scale),
		Call:      seconds(30 * scale),
		Model:     seconds(120 * scale),
		Page:      seconds(120 * scale),
		Quiet:     seconds(1 * scale),
		Preflight: seconds(13 * scale),
		Leader:    seconds(30 * scale),
		Start:     seconds(180 * scale),
	}
}

// OnCluster gives a cluster's limits, multiplied by scale. They are longer, since images must be pulled.
func OnCluster(scale float64) Limits {
	return Limits{
		React:     seconds(30 * scale),
		Ready:     seconds(300 * scale),
		Route:     seconds(60 * scale),
		Call:      seconds(90 * scale),
		Model:     seconds(900 * scale),
		Page:      seconds(420 * scale),
		Quiet:     seconds(3 * scale),
		Preflight: seconds(13 * scale),
		Leader:    seconds(30 * scale),
		Start:     seconds(180 * scale),
	}
}

func seconds(count float64) time.Duration { return time.Duration(count * float64(time.Second)) }
