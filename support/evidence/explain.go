package evidence

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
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
)

// LayerOf is the layer that a kind's pod belongs to.
func LayerOf(kind string) string {
	return map[string]string{cluster.Agent: Agent, cluster.MCPServer: Tool, cluster.ModelAPI: Model}[kind]
}

var routePath = regexp.MustCompile(`/(agent|mcp|modelapi)/[^/]+/`)

// LayerBehind is the layer that an exchange ended in.
func LayerBehind(exchange trace.Exchange) string {
	match := routePath.FindStringSubmatch(exchange.Path)
	status := exchange.Status
	if match == nil || status == 0 || status == http.StatusNotFound || status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout {
		return Route
	}
	return map[string]string{"agent": Agent, "mcp": Tool, "modelapi": Model}[match[1]]
}

var (
	assertion  = regexp.MustCompile(`(?s)^(.*?)Expected\n(.*?)\n((?:not )?to .*)$`)
	errorValue = regexp.MustCompile(`(?s)<[^\n]*>: ?\n(.*?)(?:\noccurred)?$`)
	typeTag    = regexp.MustCompile(`<[\w*\[\]. {}]+( \| [^>]*)?>: |<\*?matchers\.[^>]*>`)
	emptyText  = regexp.MustCompile(`(?m)<string>: ?$`)
	lineIndent = regexp.MustCompile(`(?m)^ {4}`)
)

// Split takes a Gomega failure message apart into what was expected and what was observed.
func Split(message string) (expected, observed string) {
	tidy := func(text string) string {
		text = typeTag.ReplaceAllString(emptyText.ReplaceAllString(text, `""`), "")
		return strings.TrimSpace(lineIndent.ReplaceAllString(text, ""))
	}
	if parts := assertion.FindStringSubmatch(message); parts != nil {
		if context := strings.TrimSpace(parts[1]); context != "" {
			return tidy(parts[3]), tidy(parts[2]) + "\n(" + context + ")"
		}
		return tidy(parts[3]), tidy(parts[2])
	}
	if parts := errorValue.FindStringSubmatch(message); parts != nil {
		return "no error", tidy(parts[1])
	}
	return "no failure", strings.TrimSpace(message)
}
