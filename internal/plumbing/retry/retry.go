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
	// Transient reports whether an answer may be another one in a moment.
	Transient func(*http.Response) bool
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
	for tries := 1; ; tries++ {
		response, err := t.Next.RoundTrip(request)
		if !t.worthRetrying(response, err) {
			return response, err
		}
		pause, again := nextPause(ctx, tries, takeRetryAfter(response))
		if !again {
			return response, err
		}
		if err == nil {
			_ = response.Body.Close()
		}
		if err := sleep(ctx, pause); err != nil {
			return nil, err
		}
		if request, err = rewound(request); err != nil {
			return nil, err
		}
		repeated.Add(1)
	}
}

func (t Transport) worthRetrying(response *http.Response, err error) bool {
	if err != nil {
		return dropped(err)
	}
	return t.Transient(response)
}

// nextPause gives the wait before another try. asked is the server's Retry-After, or 0.
func nextPause(ctx context.Context, tries int, asked time.Duration) (pause time.Duration, again bool) {
	pause = max(asked, backoff(tries))
	deadline, hasDeadline := ctx.Deadline()
	if hasDeadline && time.Until(deadline) < pause {
		return 0, false
	}
	if hasDeadline && asked > 0 { // the server says when, and the deadline ends it
		return pause, true
	}
	return pause, tries < maxGuesses
}

// backoff doubles with each try.
func backoff(tries int) time.Duration {
	return min(firstPause<<min(tries-1, maxGuesses), maxPause)
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(pause):
		return nil
	}
}

// rewound gives a copy of a request whose body can be read again.
func rewound(request *http.Request) (again *http.Request, err error) {
	again = request.Clone(request.Context())
	if again.GetBody != nil {
		again.Body, err = again.GetBody()
	}
	return again, err
}

// While repeats another program's request for as long as try reports that it was turned away before any effect.
func While(ctx context.Context, try func() (turnedAway bool)) {
	for tries := 1; ; tries++ {
		turnedAway := try()
		if !turnedAway || tries == maxGuesses || sleep(ctx, backoff(tries)) != nil {
			return
		}
		repeated.Add(1)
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
