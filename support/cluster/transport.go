package cluster

import (
	"bytes"
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
)

// A Request is the outline of one call to the API server.
type Request struct {
	At time.Time
	// Failed is true if the server did not answer, or answered that it could not serve this user.
	Failed bool
}

// LastRequest tells a failed spec whether its last observation was of the cluster.
func (c *Client) LastRequest() Request {
	last, _ := c.last.Load().(Request)
	return last
}

// Expired is true once the API server has stopped accepting this user's credentials.
func (c *Client) Expired() bool { return c.expired.Load() }

// transport repeats any request: the suite only reads, applies, deletes, and creates under names of its own.
func (c *Client) transport(next http.RoundTripper) http.RoundTripper {
	return retry.Func(func(request *http.Request) (*http.Response, error) {
		refusals := 0
		response, err := retry.Transport{Next: next, Safe: func(*http.Request) bool { return true }, Transient: func(response *http.Response) bool {
			if response.StatusCode == http.StatusUnauthorized { // a credential plugin renews its token after the first
				refusals++
				return refusals < 3
			}
			return retry.Busy(response) || response.StatusCode == http.StatusInternalServerError && !refusesObject(response)
		}}.RoundTrip(request)

		failed := err != nil || response.StatusCode >= http.StatusInternalServerError ||
			response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden
		applies := request.Header.Get("Content-Type") == string(types.ApplyPatchType)
		if failed || applies || request.Method == http.MethodGet { // a heartbeat observes nothing
			c.last.Store(Request{At: time.Now(), Failed: failed})
		}
		if refusals == 3 {
			c.expired.Store(true)
		}
		return response, err
	})
}

// refusesObject recognises the 500 with which server-side apply rejects a field.
func refusesObject(response *http.Response) bool {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	return bytes.Contains(body, []byte("failed to create typed patch object"))
}
