package evidence

import (
	"net/http"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/trace"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// LayerOf is the layer that a kind's pod belongs to.
func LayerOf(kind string) string { return kinds.Named(kind).Layer }

// LayerBehind is the layer that an exchange ended in.
func LayerBehind(exchange trace.Exchange) string {
	kind, status := kinds.Behind(exchange.Path), exchange.Status
	if kind.Name == "" || status == 0 || status == http.StatusNotFound || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout {
		return failure.InRoute
	}
	return kind.Layer
}
