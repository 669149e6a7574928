package evidence

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/trace"
)

// The layers in which a spec can fail.
const (
	Cluster  = "cluster"
	Operator = "operator"
	Route    = "route"
	Agent    = "agent"
	Tool     = "tool"
	Model    = "model"
	Memory   = "memory"
)

// LayerOf is the layer that a kind's pod belongs to.
func LayerOf(kind string) string { return kinds.Named(kind).Layer }

// LayerBehind is the layer that an exchange ended in.
func LayerBehind(exchange trace.Exchange) string {
	kind, status := kinds.Behind(exchange.Path), exchange.Status
	if kind.Name == "" || status == 0 || status == http.StatusNotFound || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout {
		return Route
	}
	return kind.Layer
}

var (
	assertion  = regexp.MustCompile(`(?s)^(.*?)Expected\n(.*?)\n((?:not )?to .*?)(\nthe (?:missing|extra|mismatch) .*)?$`)
	errorValue = regexp.MustCompile(`(?s)<[^\n]*>: ?\n(.*?)(?:\noccurred)?$`)
)

// Plain is a Gomega failure message as the console shows it, without types and indentation.
func Plain(message string) string { return failure.Plain(message) }

// Split takes a Gomega failure message apart into what was expected and what was observed.
// The suite does not use it: a run's own failures carry both as values.
func Split(message string) (expected, observed string) {
	if parts := assertion.FindStringSubmatch(message); parts != nil {
		observed = Plain(parts[2])
		for _, remark := range []string{strings.TrimSpace(parts[1]), Plain(parts[4])} {
			if remark != "" {
				observed += "\n(" + remark + ")"
			}
		}
		return Plain(parts[3]), observed
	}
	if parts := errorValue.FindStringSubmatch(message); parts != nil {
		return "no error", Plain(parts[1])
	}
	return "no failure", strings.TrimSpace(message)
}
