// Package timeouts names every time limit that specs use. The suite sets them before the first spec.
package timeouts

import "time"

// Poll is the pause between two reads of a wait.
const Poll = 100 * time.Millisecond

// Limits that depend on the target and on E2E_TIMEOUT_SCALE.
var (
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
)

func init() { Set(false, 1) }

// Set picks the limits for a sandbox or a cluster, where images must be pulled, and multiplies them.
func Set(sandbox bool, scale float64) {
	seconds := func(onSandbox, onCluster float64) time.Duration {
		if sandbox {
			onCluster = onSandbox
		}
		return time.Duration(onCluster * scale * float64(time.Second))
	}
	React = seconds(15, 30)
	Ready = seconds(45, 300)
	Route = seconds(20, 60)
	Call = seconds(30, 90)
	Model = seconds(120, 900)
	Page = seconds(120, 420)
	Quiet = seconds(1, 3)
	Preflight = seconds(13, 13)
	Leader = seconds(30, 30)
	Start = seconds(180, 180)
}
