package retry

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

// try sends one request to a server that gives these statuses, the last one for ever. 0 drops the connection.
func try(ctx context.Context, method, retryAfter string, statuses ...int) (status int, bodies []string, took time.Duration) {
	transport := Transport{Transient: Busy, Safe: func(r *http.Request) bool { return r.Method == http.MethodPut }}
	transport.Next = Func(func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		bodies = append(bodies, string(body))
		if status = statuses[min(len(bodies), len(statuses))-1]; status == 0 {
			return nil, io.EOF
		}
		return &http.Response{StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}}, Body: http.NoBody}, nil
	})
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, method, "http://server", strings.NewReader("body"))
	start := time.Now()
	if response, err := transport.RoundTrip(request); err == nil {
		_ = response.Body.Close()
	}
	return status, bodies, time.Since(start)
}

func TestOnlyASafeRequestIsRepeatedAndOnlyWithinItsDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			ctx                context.Context
			method, retryAfter string
			statuses           []int
			status, tries      int
			took               time.Duration
		}{
			"passing errors":      {t.Context(), "PUT", "", []int{503, 0, 200}, 200, 3, 300 * time.Millisecond},
			"a lasting error":     {t.Context(), "PUT", "", []int{502}, 502, 8, 9100 * time.Millisecond},
			"Retry-After":         {t.Context(), "PUT", "4", []int{429, 200}, 200, 2, 4 * time.Second},
			"until the deadline":  {t.Context(), "PUT", "7", []int{429}, 429, 5, 28 * time.Second},
			"beyond the deadline": {t.Context(), "PUT", "31", []int{429}, 429, 1, 0},
			"a real answer":       {t.Context(), "PUT", "", []int{404, 200}, 404, 1, 0},
			"an unsafe request":   {t.Context(), "POST", "1", []int{503, 200}, 503, 1, 0},
			"a caller that polls": {Never(t.Context()), "PUT", "", []int{503, 200}, 503, 1, 0},
		} {
			before := Count()
			status, bodies, took := try(c.ctx, c.method, c.retryAfter, c.statuses...)
			NewWithT(t).Expect([]any{status, bodies, took, Count() - before}).To(
				HaveExactElements(c.status, And(HaveLen(c.tries), HaveEach("body")), c.took, c.tries-1), name)
		}
	})
}
