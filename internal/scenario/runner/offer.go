package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// Offer greets an agent, and gives its first request to its model, or nil if it answers without one.
// The proxy refuses that request, so no real model is asked and no tool runs.
func (c *Runner) Offer(ctx context.Context, id, agent string) (*reader.Offer, error) {
	refusal := format.Reply{Fail: &format.Fail{Status: http.StatusBadRequest, Times: "always"}}
	turn := format.Turn{To: agent, User: "Hello, " + id + ".", Model: map[string][]format.Reply{agent: {refusal}}}
	playing := &Case{Runner: c, id: id, users: map[string]bool{}}
	if _, err := c.order(ctx, http.MethodPut, playing.orderFor(turn)); err != nil {
		return nil, err
	}
	spoken := playing.speak(ctx, turn, gateway.Route{})
	record, err := c.order(ctx, http.MethodDelete, nil)
	if err != nil {
		return nil, err
	}
	if record.Case != id {
		return nil, errRecordLost
	}
	offer, err := reader.FirstOffer(record, agent)
	if offer != nil || err != nil {
		return offer, err
	}
	if spoken.Hung != "" || spoken.Failed || !c.Objects.Find(cluster.Agent, agent).IsCustom() {
		return nil, fmt.Errorf("%s did not ask its model when it was greeted: %s", agent, spoken.Hung+spoken.Answer)
	}
	return nil, nil
}

// Definitions lists a server's tools.
func (c *Runner) Definitions(ctx context.Context, server string) (tools []reader.Definition, err error) {
	var listed []struct {
		Name, Description string
		InputSchema       json.RawMessage
	}
	text, err := gateway.MCP{Route: c.route(cluster.MCPServer, server, "")}.Definitions(ctx)
	if err == nil {
		err = json.Unmarshal(text, &listed)
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not list its tools: %w", server, err)
	}
	for _, tool := range listed {
		tools = append(tools, reader.Definition{Name: tool.Name, Description: tool.Description, Parameters: tool.InputSchema})
	}
	return tools, nil
}
