package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/retry"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

// readMethods are the JSON-RPC methods of A2A and MCP that have no effect on a task or a tool.
var readMethods = []string{
	"GetTask", "tasks/get", "ListTasks", "tasks/list", "server/discover", "initialize", "notifications/initialized", "tools/list",
}

// safeToRepeat is false for a chat, a tool call and SendMessage.
func safeToRepeat(request *http.Request) bool {
	if request.Method != http.MethodPost || request.GetBody == nil {
		return request.Method != http.MethodPost
	}
	if path := request.URL.Path; kinds.Behind(path).Name == "MemoryStore" {
		return strings.HasSuffix(path, "/v1/list") || strings.HasSuffix(path, "/v1/recall")
	}
	var call struct{ Method string }
	body, err := request.GetBody()
	return err == nil && json.NewDecoder(body).Decode(&call) == nil && slices.Contains(readMethods, call.Method)
}

// Expired gives the reason once the gateway has stopped letting this user in, and nil until then.
func (g *Gateway) Expired() error {
	reason, _ := g.expired.Load().(error)
	return reason
}

// noteRefusal tells the gateway's refusal from a backend's. An agent never asks for credentials,
// and no backend stands behind a path without a route.
func (g *Gateway) noteRefusal(request *http.Request, status int) {
	if status != http.StatusUnauthorized && status != http.StatusForbidden && status != http.StatusFound {
		return
	}
	if kinds.Behind(request.URL.Path).Name != "Agent" || status != http.StatusUnauthorized {
		probe, _ := http.NewRequestWithContext(request.Context(), http.MethodGet, g.config.URL+"/absent", nil) // that URL has just worked
		response, err := g.authorized(probe, retry.Transport{Next: g.transport, Safe: safeToRepeat, Transient: retry.Busy})
		if err != nil || response.Body.Close() != nil || response.StatusCode != status {
			return
		}
	}
	g.expired.Store(fmt.Errorf("the gateway now answers %d %s, so its token has expired or was withdrawn; renew the file that E2E_GATEWAY_TOKEN_FILE names",
		status, http.StatusText(status)))
}
