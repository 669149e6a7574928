package play

import (
	"context"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/stage"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

// proxy gives the client for the proxy's orders and records. Another run may have deployed it, so the secret is read back.
func (c *Cast) proxy(ctx context.Context) (gateway.Route, error) {
	route := c.route(cluster.MCPServer, stage.Name, "")
	if c.secret == "" {
		secret, err := recorder.ReadSecret(ctx, c.Namespace.Existing("Secret", stage.Name))
		if err != nil {
			return route, err
		}
		c.secret = secret
	}
	return recorder.WithSecret(route, c.secret), nil
}
