// Package matchers holds Gomega matchers for KAOS's states. Each failure
// names the object, the last state seen and the state wanted.
package matchers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/gomega"
	"github.com/onsi/gomega/format"
	"github.com/onsi/gomega/gstruct"
	"github.com/onsi/gomega/types"
	appsv1 "k8s.io/api/apps/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// BeReady matches a resource whose phase and flag both say so. KAOS leaves the flag set in other phases.
func BeReady() types.GomegaMatcher {
	return state[cluster.Resource]{"be Ready", cluster.Resource.GomegaString, func(r cluster.Resource) bool {
		return r.Status.Phase == "Ready" && r.Status.Ready
	}}
}

// BeUnready matches a resource that is not ready, in exactly that phase and with exactly that message.
func BeUnready(phase, messageFormat string, args ...any) types.GomegaMatcher {
	message := fmt.Sprintf(messageFormat, args...)
	wanted := fmt.Sprintf("have phase %q, ready false, message %q", phase, message)
	return state[cluster.Resource]{wanted, cluster.Resource.GomegaString, func(r cluster.Resource) bool {
		return r.Status.Phase == phase && !r.Status.Ready && r.Status.Message == message
	}}
}

// BePending matches a resource whose one replica is not ready.
func BePending() types.GomegaMatcher { return BeUnready("Pending", "Deployment ready replicas: 0/1") }

// BeAccepted matches an HTTPRoute whose current generation a gateway has accepted.
func BeAccepted() types.GomegaMatcher {
	return state[*gatewayv1.HTTPRoute]{"be accepted by its Gateway", cluster.DescribeRoute, cluster.IsAccepted}
}

// IsAccepted is the test behind BeAccepted.
func IsAccepted(route *gatewayv1.HTTPRoute) bool { return cluster.IsAccepted(route) }

// BeNewerThan matches a Deployment whose spec has changed since old was read.
func BeNewerThan(old *appsv1.Deployment) types.GomegaMatcher {
	return state[*appsv1.Deployment]{fmt.Sprintf("roll out a generation after %d", old.Generation), describeDeployment, func(d *appsv1.Deployment) bool {
		return d.Generation > old.Generation
	}}
}

// BeSameGenerationAs matches a Deployment whose spec has not changed since old was read.
func BeSameGenerationAs(old *appsv1.Deployment) types.GomegaMatcher {
	return state[*appsv1.Deployment]{fmt.Sprintf("stay at generation %d", old.Generation), describeDeployment, func(d *appsv1.Deployment) bool {
		return d.UID == old.UID && d.Generation == old.Generation
	}}
}

// BeRolledOut matches a Deployment whose only replica is current and ready.
func BeRolledOut() types.GomegaMatcher {
	return state[*appsv1.Deployment]{"have one replica, updated and ready", describeDeployment, func(d *appsv1.Deployment) bool {
		s := d.Status
		return s.ObservedGeneration == d.Generation && s.Replicas == 1 && s.UpdatedReplicas == 1 && s.ReadyReplicas == 1
	}}
}

func describeDeployment(d *appsv1.Deployment) string {
	return fmt.Sprintf("Deployment %s/%s: generation %d (observed %d), %d replicas, %d updated, %d ready",
		d.Namespace, d.Name, d.Generation, d.Status.ObservedGeneration, d.Status.Replicas, d.Status.UpdatedReplicas, d.Status.ReadyReplicas)
}

// Answer matches a gateway response with one of the statuses.
func Answer(statuses ...int) types.GomegaMatcher {
	wanted := "answer with status " + strings.ReplaceAll(strings.Trim(fmt.Sprint(statuses), "[]"), " ", " or ")
	return state[gateway.Response]{wanted, gateway.Response.GomegaString, func(r gateway.Response) bool {
		return slices.Contains(statuses, r.Status)
	}}
}

// BeInState matches a task in that state.
func BeInState(wanted string) types.GomegaMatcher {
	return state[gateway.Task]{"be " + wanted, gateway.Task.GomegaString, func(t gateway.Task) bool { return t.Status.State == wanted }}
}

// HaveText matches a chat reply with exactly that text.
func HaveText(text string) types.GomegaMatcher {
	describe := func(r gateway.Reply) string { return fmt.Sprintf("the reply %q", r.Text) }
	return replyText{state[gateway.Reply]{fmt.Sprintf("be %q", text), describe, func(r gateway.Reply) bool { return r.Text == text }}, text}
}

type replyText struct {
	state[gateway.Reply]
	text string
}

func (t replyText) Explain(actual any) failure.Failure {
	if reply, isReply := actual.(gateway.Reply); isReply {
		if f, long := failure.Difference(reply.Text, t.text); long {
			f.Object = "the reply's text"
			return f
		}
	}
	return t.state.Explain(actual)
}

// ContainFields matches decoded JSON that has every field of want. Fields that the server added are ignored.
func ContainFields(want any) types.GomegaMatcher {
	fields, isObject := want.(map[string]any)
	if !isObject {
		return gomega.Equal(want)
	}
	keys := gstruct.Keys{}
	for key, value := range fields {
		keys[key] = ContainFields(value)
	}
	return someFields{gstruct.MatchKeys(gstruct.IgnoreExtras, keys), fields}
}

type someFields struct {
	types.GomegaMatcher
	want map[string]any
}

func (s someFields) Wanted() string { return "to have the fields " + brief(s.want) }

func (s someFields) Explain(actual any) failure.Failure {
	for leaf := range subset.UpToLists(s.want, actual) {
		if holds, _ := ContainFields(leaf.Want).Match(leaf.Got); !holds {
			return explainLeaf(leaf)
		}
	}
	return failure.Failure{Expected: s.Wanted(), Observed: brief(actual)}
}

type state[T any] struct {
	wanted   string
	describe func(T) string
	matches  func(T) bool
}

func (s state[T]) Match(actual any) (bool, error) {
	value, ok := actual.(T)
	if !ok {
		return false, fmt.Errorf("want a %T to %s, got a %T", value, s.wanted, actual)
	}
	return s.matches(value), nil
}

func (s state[T]) Wanted() string { return "to " + s.wanted }

func (s state[T]) Explain(actual any) failure.Failure {
	f := failure.Failure{Expected: s.Wanted(), Observed: fmt.Sprintf("a %T", actual)}
	if value, ok := actual.(T); ok {
		f.Observed = s.describe(value)
	}
	if _, isRoute := actual.(*gatewayv1.HTTPRoute); isRoute {
		f.Layer = failure.InRoute
	}
	return f
}

func (s state[T]) FailureMessage(actual any) string { return s.message(actual, "to") }

func (s state[T]) NegatedFailureMessage(actual any) string { return s.message(actual, "not to") }

func (s state[T]) message(actual any, verb string) string {
	return fmt.Sprintf("Expected\n%s\n%s %s", format.IndentString(s.describe(actual.(T)), 1), verb, s.wanted)
}
