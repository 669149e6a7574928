package failure

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/onsi/gomega/types"
)

// An Observer stands in for gomega.Default. It knows the values of the assertion that is being decided.
//
// Neither it nor its assertions embed Gomega's. So no method can hand out an assertion that is not observed,
// and one that a later Gomega adds stops the build.
type Observer struct {
	gomega   types.Gomega
	deciding atomic.Pointer[observation]
}

// Observe wraps a Gomega.
func Observe(gomega types.Gomega) *Observer { return &Observer{gomega: gomega} }

// An observation is what one assertion was given.
type observation struct {
	// values are the actual one and the further results of its call. They are nil while a poll has none.
	values      []any
	matcher     types.GomegaMatcher
	negated     bool
	description []any
}

// Failure explains the assertion that is failing. Call it from the fail handler.
func (o *Observer) Failure() (f Failure, known bool) {
	seen := o.deciding.Load()
	if seen == nil || seen.values == nil {
		return f, false
	}
	last := len(seen.values) - 1
	if err, isError := seen.values[last].(error); isError && last > 0 {
		f = FromError(err)
	} else {
		f = Of(seen.values[0], seen.matcher, seen.negated)
	}
	switch about := described(seen.description); {
	case about == "":
	case f.Narrowed && f.Object != "":
		f.Object += " of " + about
	default:
		f.Object = about
	}
	return f, true
}

// described reads an assertion's optional description: a text, a format with its arguments, or a function.
func described(description []any) string {
	if len(description) == 0 {
		return ""
	}
	switch first := description[0].(type) {
	case func() string:
		return first()
	case string:
		return filled(first, description[1:])
	}
	return ""
}

// decide makes an observation the current one for as long as its assertion takes. A polled function may assert too.
func (o *Observer) decide(seen *observation, assert func(types.GomegaMatcher, ...any) bool) bool {
	outer := o.deciding.Swap(seen)
	defer o.deciding.Store(outer)
	return assert(seen.matcher, seen.description...)
}

// Inner lets Gomega's package-level settings reach the Gomega behind.
func (o *Observer) Inner() types.Gomega { return o.gomega }

// Expect is Gomega's.
func (o *Observer) Expect(actual any, extra ...any) types.Assertion {
	return assertion{observer: o, inner: o.gomega.Expect(actual, extra...), values: append([]any{actual}, extra...)}
}

// Ω is Gomega's.
func (o *Observer) Ω(actual any, extra ...any) types.Assertion { return o.Expect(actual, extra...) }

// ExpectWithOffset is Gomega's.
func (o *Observer) ExpectWithOffset(offset int, actual any, extra ...any) types.Assertion {
	return o.Expect(actual, extra...).WithOffset(offset)
}

// Eventually is Gomega's.
func (o *Observer) Eventually(first any, rest ...any) types.AsyncAssertion {
	return o.poll(o.gomega.Eventually, append([]any{first}, rest...))
}

// EventuallyWithOffset is Gomega's.
func (o *Observer) EventuallyWithOffset(offset int, first any, rest ...any) types.AsyncAssertion {
	return o.Eventually(first, rest...).WithOffset(offset)
}

// Consistently is Gomega's.
func (o *Observer) Consistently(first any, rest ...any) types.AsyncAssertion {
	return o.poll(o.gomega.Consistently, append([]any{first}, rest...))
}

// ConsistentlyWithOffset is Gomega's.
func (o *Observer) ConsistentlyWithOffset(offset int, first any, rest ...any) types.AsyncAssertion {
	return o.Consistently(first, rest...).WithOffset(offset)
}

// SetDefaultEventuallyTimeout is Gomega's.
func (o *Observer) SetDefaultEventuallyTimeout(limit time.Duration) {
	o.gomega.SetDefaultEventuallyTimeout(limit)
}

// SetDefaultEventuallyPollingInterval is Gomega's.
func (o *Observer) SetDefaultEventuallyPollingInterval(pause time.Duration) {
	o.gomega.SetDefaultEventuallyPollingInterval(pause)
}

// SetDefaultConsistentlyDuration is Gomega's.
func (o *Observer) SetDefaultConsistentlyDuration(limit time.Duration) {
	o.gomega.SetDefaultConsistentlyDuration(limit)
}

// SetDefaultConsistentlyPollingInterval is Gomega's.
func (o *Observer) SetDefaultConsistentlyPollingInterval(pause time.Duration) {
	o.gomega.SetDefaultConsistentlyPollingInterval(pause)
}

// EnforceDefaultTimeoutsWhenUsingContexts is Gomega's.
func (o *Observer) EnforceDefaultTimeoutsWhenUsingContexts() {
	o.gomega.EnforceDefaultTimeoutsWhenUsingContexts()
}

// DisableDefaultTimeoutsWhenUsingContext is Gomega's.
func (o *Observer) DisableDefaultTimeoutsWhenUsingContext() {
	o.gomega.DisableDefaultTimeoutsWhenUsingContext()
}

// poll starts Eventually or Consistently. What they poll comes first in args, or after a context.
func (o *Observer) poll(start func(any, ...any) types.AsyncAssertion, args []any) types.AsyncAssertion {
	polled := &args[0]
	if _, isContext := args[0].(context.Context); isContext && len(args) > 1 {
		polled = &args[1]
	}
	seen := &observation{}
	if read := reflect.ValueOf(*polled); read.Kind() == reflect.Func {
		*polled = noting(read, seen)
	} else {
		seen.values = []any{*polled}
	}
	return polling{observer: o, inner: start(args[0], args[1:]...), seen: seen}
}

// noting gives a function like read that also notes the results of its last call.
func noting(read reflect.Value, seen *observation) any {
	call := read.Call
	if read.Type().IsVariadic() {
		call = read.CallSlice
	}
	return reflect.MakeFunc(read.Type(), func(args []reflect.Value) []reflect.Value {
		seen.values = nil // an assertion inside may end the call
		results := call(args)
		for _, result := range results {
			seen.values = append(seen.values, result.Interface())
		}
		return results
	}).Interface()
}
