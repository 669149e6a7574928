package failure

import (
	"context"
	"time"

	"github.com/onsi/gomega/types"
)

// An assertion is what an Observer's Expect gives.
type assertion struct {
	observer *Observer
	inner    types.Assertion
	values   []any
}

func (a assertion) To(matcher types.GomegaMatcher, description ...any) bool {
	return a.observer.decide(&observation{values: a.values, matcher: matcher, description: description}, a.inner.To)
}

func (a assertion) NotTo(matcher types.GomegaMatcher, description ...any) bool {
	return a.observer.decide(&observation{values: a.values, matcher: matcher, negated: true, description: description}, a.inner.NotTo)
}

func (a assertion) Should(m types.GomegaMatcher, text ...any) bool    { return a.To(m, text...) }
func (a assertion) ShouldNot(m types.GomegaMatcher, text ...any) bool { return a.NotTo(m, text...) }
func (a assertion) ToNot(m types.GomegaMatcher, text ...any) bool     { return a.NotTo(m, text...) }

func (a assertion) WithOffset(offset int) types.Assertion {
	a.inner = a.inner.WithOffset(offset)
	return a
}

func (a assertion) Error() types.Assertion {
	a.inner = a.inner.Error()
	a.values = a.values[len(a.values)-1:]
	return a
}

// A polling is what an Observer's Eventually and Consistently give.
type polling struct {
	observer *Observer
	inner    types.AsyncAssertion
	seen     *observation
}

func (p polling) Should(matcher types.GomegaMatcher, description ...any) bool {
	*p.seen = observation{values: p.seen.values, matcher: matcher, description: description}
	return p.observer.decide(p.seen, p.inner.Should)
}

func (p polling) ShouldNot(matcher types.GomegaMatcher, description ...any) bool {
	*p.seen = observation{values: p.seen.values, matcher: matcher, negated: true, description: description}
	return p.observer.decide(p.seen, p.inner.ShouldNot)
}

func (p polling) To(m types.GomegaMatcher, text ...any) bool    { return p.Should(m, text...) }
func (p polling) ToNot(m types.GomegaMatcher, text ...any) bool { return p.ShouldNot(m, text...) }
func (p polling) NotTo(m types.GomegaMatcher, text ...any) bool { return p.ShouldNot(m, text...) }

func (p polling) with(inner types.AsyncAssertion) types.AsyncAssertion {
	p.inner = inner
	return p
}

func (p polling) WithOffset(offset int) types.AsyncAssertion {
	return p.with(p.inner.WithOffset(offset))
}

func (p polling) WithTimeout(limit time.Duration) types.AsyncAssertion {
	return p.with(p.inner.WithTimeout(limit))
}

func (p polling) WithPolling(pause time.Duration) types.AsyncAssertion {
	return p.with(p.inner.WithPolling(pause))
}

func (p polling) Within(limit time.Duration) types.AsyncAssertion     { return p.WithTimeout(limit) }
func (p polling) ProbeEvery(pause time.Duration) types.AsyncAssertion { return p.WithPolling(pause) }

func (p polling) WithContext(ctx context.Context) types.AsyncAssertion {
	return p.with(p.inner.WithContext(ctx))
}

func (p polling) WithArguments(args ...any) types.AsyncAssertion {
	return p.with(p.inner.WithArguments(args...))
}

func (p polling) MustPassRepeatedly(count int) types.AsyncAssertion {
	return p.with(p.inner.MustPassRepeatedly(count))
}
