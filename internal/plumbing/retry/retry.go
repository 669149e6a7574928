// Package retry repeats the HTTP requests that are safe to repeat. It is the only place that does.
package retry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	firstPause = 100 * time.Millisecond
	maxPause   = 3 * time.Second
	// maxGuesses limits the tries of a server that does not say when to come back. They take nine seconds.
	maxGuesses = 8
)

var repeated atomic.Int64

// Count is the number of requests that this process has repeated.
func Count() int { return int(repeated.Load()) }

type neverKey struct{}

// Never turns retries off, for a caller that polls by itself or expects the error.
func Never(ctx context.Context) context.Context { return context.WithValue(ctx, neverKey{}, true) }

// A Transport repeats a request within its deadline.
type Transport struct {
	Next http.RoundTripper
	// Safe reports whether a request can arrive twice without harm.
	Safe func(*http.Request) bool
	// Passing reports whether an answer may be another one in a moment.
	Passing func(*http.Response) bool
}

// Busy is true for the statuses with which a proxy or an overloaded server turns a request away.
func Busy(response *http.Response) bool {
	status := response.StatusCode
	return status == http.StatusTooManyRequests || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout
}

// RoundTrip returns the last answer when no time is left for another try.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	replayable := request.GetBody != nil || request.Body == nil || request.Body == http.NoBody
	if ctx.Value(neverKey{}) != nil || !replayable || !t.Safe(request) {
		return t.Next.RoundTrip(request)
	}
	deadline, limited := ctx.Deadline()
	for tries, backoff := 1, firstPause; ; tries, backoff = tries+1, min(2*backoff, maxPause) {
		response, err := t.Next.RoundTrip(request)
		if err == nil && !t.Passing(response) || err != nil && !dropped(err) {
			return response, err
		}
		asked := takeRetryAfter(response)
		pause := max(asked, backoff)
		if limited && time.Until(deadline) < pause || tries >= maxGuesses && (asked == 0 || !limited) {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
		if request = request.Clone(ctx); request.GetBody != nil {
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
		repeated.Add(1)
	}
}

// While repeats another program's request for as long as try reports that it was turned away before any effect.
func While(ctx context.Context, try func() (turnedAway bool)) {
	for tries, pause := 1, firstPause; try() && tries < maxGuesses; tries, pause = tries+1, min(2*pause, maxPause) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
			repeated.Add(1)
		}
	}
}

// dropped leaves out a refused connection, which means a wrong address or a server that is gone.
func dropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// takeRetryAfter removes the header, or client-go would start ten more rounds of its own.
func takeRetryAfter(response *http.Response) time.Duration {
	if response == nil {
		return 0
	}
	value := response.Header.Get("Retry-After")
	response.Header.Del("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(at))
	}
	seconds, _ := strconv.ParseUint(value, 10, 31)
	return time.Duration(seconds) * time.Second
}

// A Func is an http.RoundTripper made of a function.
type Func func(*http.Request) (*http.Response, error)

// RoundTrip calls the function.
func (f Func) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
