package recorder

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// A Site is a scripted web server in the recording model's pod, at /site/<name>. It plays what stands
// around KAOS, such as another maker's agent or an identity broker, and records what KAOS sends there.
type Site struct {
	route gateway.Route
	path  string
}

// An Answer is a site's reply to one request. The zero value is 200 with null.
type Answer struct {
	Status  int               `json:"status,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// JSON is the body, as it is.
	JSON string `json:"json,omitempty"`
	// Hold keeps the reply back until Release, or until the site is scripted again.
	Hold bool `json:"hold,omitempty"`
}

// Answers gives the replies for each "METHOD /path", in order. The last one repeats, and other paths get 404.
type Answers map[string][]Answer

// A Visit is one request that a site received.
type Visit struct {
	// To is "METHOD /path".
	To string `json:"to"`
	// Headers has names in lower case. The suite's own gateway token is left out.
	Headers map[string]string `json:"headers"`
	// Body is the request's JSON or form, as an object.
	Body json.RawMessage `json:"body"`
	// At is in seconds, on the site's own clock.
	At float64 `json:"at"`
}

// Serve scripts a site, and forgets its earlier visits.
func Serve(ctx context.Context, route gateway.Route, name string, answers Answers) (Site, error) {
	s := Site{route: route, path: "/sites/" + name}
	return s, route.JSON(ctx, http.MethodPut, s.path, map[string]any{"answers": answers}, new(any))
}

// Release lets every held reply go.
func (s Site) Release(ctx context.Context) error {
	return s.route.JSON(ctx, http.MethodPut, s.path+"/release", nil, new(any))
}

// Visits lists the requests to any "METHOD /path" that is named, or else all.
func (s Site) Visits(ctx context.Context, to ...string) ([]Visit, error) {
	var recorded struct{ Visits []Visit }
	err := s.route.JSON(ctx, http.MethodGet, s.path, nil, &recorded)
	return slices.DeleteFunc(recorded.Visits, func(v Visit) bool { return len(to) > 0 && !slices.Contains(to, v.To) }), err
}
