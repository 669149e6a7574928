package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
)

// A Route is one resource's prefix on the gateway.
type Route struct {
	url    string
	client *http.Client
}

// Route gives a client for a prefix such as /namespace/agent/name.
func (g *Gateway) Route(prefix string) Route {
	return Route{url: g.config.URL + prefix, client: &http.Client{
		Transport: g, Timeout: g.limits.Call,
		// A redirect is an answer. Following it would take the token elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// URL is where the suite reaches the route.
func (r Route) URL() string { return r.url }

// With gives a client that sends headers too, named and given in turn.
func (r Route) With(headers ...string) Route {
	client, next := *r.client, r.client.Transport
	client.Transport = retry.Func(func(request *http.Request) (*http.Response, error) {
		request = request.Clone(request.Context())
		for header := range slices.Chunk(headers, 2) {
			request.Header.Set(header[0], header[1])
		}
		return next.RoundTrip(request)
	})
	return Route{url: r.url, client: &client}
}

// Within gives a client whose calls may take that long.
func (r Route) Within(limit time.Duration) Route {
	client := *r.client
	client.Timeout = limit
	return Route{url: r.url, client: &client}
}

// A Response is a whole reply.
type Response struct {
	URL      string
	Status   int
	Location string
	Body     string
}

// GomegaString keeps failure messages to what matters.
func (r Response) GomegaString() string {
	return fmt.Sprintf("%s answered %d %s", r.URL, r.Status, redact.Clip(strings.TrimSpace(r.Body), 300))
}

// Send makes one request. Any status is a Response, not an error.
func (r Route) Send(ctx context.Context, method, path, body string) (Response, error) {
	response, _, err := r.SendForHeader(ctx, method, path, body)
	return response, err
}

// SendForHeader is Send, with the reply's header.
func (r Route) SendForHeader(ctx context.Context, method, path, body string) (Response, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, method, r.url+path, strings.NewReader(body))
	if err != nil {
		return Response{}, nil, err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := r.client.Do(request)
	if err != nil {
		return Response{}, nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return Response{}, nil, fmt.Errorf("reading the reply of %s: %w", request.URL, err)
	}
	return Response{URL: request.URL.String(), Status: response.StatusCode, Location: response.Header.Get("Location"), Body: string(text)}, response.Header, nil
}

// Post sends a value as JSON.
func (r Route) Post(ctx context.Context, path string, in any) (Response, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return Response{}, err
	}
	return r.Send(ctx, http.MethodPost, path, string(body))
}

// Get makes one GET request.
func (r Route) Get(ctx context.Context, path string) (Response, error) {
	return r.Send(ctx, http.MethodGet, path, "")
}

// JSON sends in, unless it is nil, and decodes a 200 reply into out.
func (r Route) JSON(ctx context.Context, method, path string, in, out any) (err error) {
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	response, err := r.Send(ctx, method, path, string(body))
	if err != nil {
		return err
	}
	if response.Status != http.StatusOK {
		return fmt.Errorf("%s; want 200", response.GomegaString())
	}
	if err := json.Unmarshal([]byte(response.Body), out); err != nil {
		return fmt.Errorf("%s: %w", response.GomegaString(), err)
	}
	return nil
}
