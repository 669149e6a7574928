package runner

import (
	"context"
	"errors"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// The paths at which the proxy takes its orders.
const (
	turnPath    = "/turn"
	connectPath = "/connect"
)

var errRecordLost = errors.New("the suite's proxy started anew and lost its record; see why its pod ended, and run the scenario again")

// proxy gives the client for the proxy's orders and records. Another run may have deployed it, so the secret is read back.
func (c *Runner) proxy(ctx context.Context) (gateway.Route, error) {
	route := c.route(cluster.MCPServer, proxy.Name, "")
	if c.secret == "" {
		secret, err := recorder.ReadSecret(ctx, c.Namespace.Existing("Secret", proxy.Name))
		if err != nil {
			return route, err
		}
		c.secret = secret
	}
	return recorder.WithSecret(route, c.secret), nil
}
