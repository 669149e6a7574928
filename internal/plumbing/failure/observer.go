package failure

import (
	"context"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/onsi/gomega/types"
)

// An Observer stands in for gomega.Default. It knows the values of the assertion that is being decided.
type Observer struct {
	types.Gomega
	deciding atomic.Pointer[observation]
}

type observation struct {
	actual      any
	err         error
	matcher     types.GomegaMatcher
	negated     bool
	description []any
}

// Inner lets Gomega's package-level settings reach the Gomega behind.
func (o *Observer) Inner() types.Gomega { return o.Gomega }

// Failure explains the assertion that is failing. Call it from the fail handler.
func (o *Observer) Failure() (f Failure, known bool) {
	seen := o.deciding.Load()
	if seen == nil {
		return f, false
	}
	if seen.err != nil {
		f = FromError(seen.err)
	} else {
		f = Of(seen.actual, seen.matcher, seen.negated)
	}
	if len(seen.description) > 0 {
		if format, isText := seen.description[0].(string); isText {
			f.Object = fmt.Sprintf(format, seen.description[1:]...)
		}
	}
	return f, true
}

// decide makes an assertion the current one for as long as it takes. A polled function may assert too.
func (o *Observer) decide(seen *observation, matcher types.GomegaMatcher, negated bool, description []any, should func(types.GomegaMatcher, ...any) bool) bool {
	seen.matcher, seen.negated, seen.description = matcher, negated, description
	defer o.deciding.Store(o.deciding.Swap(seen))
	return should(matcher, description...)
}

func (o *observation) see(actual any, extra []any) {
	o.actual, o.err = actual, nil
	if len(extra) > 0 {
		o.err, _ = extra[len(extra)-1].(error)
	}
}

// Expect is Gomega's.
func (o *Observer) Expect(actual any, extra ...any) types.Assertion {
	seen := &observation{}
	seen.see(actual, extra)
	return assertion{o.Gomega.Expect(actual, extra...), o, seen}
}

// Eventually is Gomega's.
func (o *Observer) Eventually(first any, rest ...any) types.AsyncAssertion {
	return o.poll(o.Gomega.Eventually, append([]any{first}, rest...))
}

// Consistently is Gomega's.
func (o *Observer) Consistently(first any, rest ...any) types.AsyncAssertion {
	return o.poll(o.Gomega.Consistently, append([]any{first}, rest...))
}

func (o *Observer) poll(start func(any, ...any) types.AsyncAssertion, args []any) types.AsyncAssertion {
	at := 0
	if _, isContext := args[0].(context.Context); isContext && len(args) > 1 {
		at = 1
	}
	seen := &observation{actual: args[at]}
	if read := reflect.ValueOf(args[at]); read.Kind() == reflect.Func && read.Type().NumOut() > 0 && !read.Type().IsVariadic() {
		args[at] = reflect.MakeFunc(read.Type(), func(in []reflect.Value) []reflect.Value {
			out := read.Call(in)
			seen.see(out[0].Interface(), []any{out[len(out)-1].Interface()}[:min(1, len(out)-1)])
			return out
		}).Interface()
	} else if read.Kind() == reflect.Func {
		return start(args[0], args[1:]...)
	}
	return polling{start(args[0], args[1:]...), o, seen}
}

type assertion struct {
	types.Assertion
	observer *Observer
	seen     *observation
}

func (a assertion) To(m types.GomegaMatcher, text ...any) bool {
	return a.observer.decide(a.seen, m, false, text, a.Assertion.To)
}

func (a assertion) NotTo(m types.GomegaMatcher, text ...any) bool {
	return a.observer.decide(a.seen, m, true, text, a.Assertion.NotTo)
}
func (a assertion) Should(m types.GomegaMatcher, text ...any) bool    { return a.To(m, text...) }
func (a assertion) ToNot(m types.GomegaMatcher, text ...any) bool     { return a.NotTo(m, text...) }
func (a assertion) ShouldNot(m types.GomegaMatcher, text ...any) bool { return a.NotTo(m, text...) }

type polling struct {
	types.AsyncAssertion
	observer *Observer
	seen     *observation
}

func (p polling) Should(m types.GomegaMatcher, text ...any) bool {
	return p.observer.decide(p.seen, m, false, text, p.AsyncAssertion.Should)
}

func (p polling) ShouldNot(m types.GomegaMatcher, text ...any) bool {
	return p.observer.decide(p.seen, m, true, text, p.AsyncAssertion.ShouldNot)
}

func (p polling) with(next types.AsyncAssertion) types.AsyncAssertion {
	return polling{next, p.observer, p.seen}
}

func (p polling) WithTimeout(limit time.Duration) types.AsyncAssertion {
	return p.with(p.AsyncAssertion.WithTimeout(limit))
}

func (p polling) WithArguments(args ...any) types.AsyncAssertion {
	return p.with(p.AsyncAssertion.WithArguments(args...))
}
