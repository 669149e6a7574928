package runner

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// An inventory is what the running pods offer.
type inventory struct {
	tools []checker.Tool
	// unlisted says why there may be more.
	unlisted string
	asked    map[string]bool
}

type definition struct {
	Name        string
	InputSchema fields
	Parameters  fields `json:"parameters_json_schema"`
}

// servers names the MCPServers that are called as such. A user may run anything else as one.
func (c *Runner) servers() []string {
	names := c.Called()
	for _, written := range c.Cases {
		for _, t := range written.Turns {
			if t.Call != nil {
				names = append(names, t.Call.Server)
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool {
		return !c.Copy.Find(cluster.MCPServer, name).Exists() || c.IsPlainServer(name)
	})
}

// takeInventory asks each server, and each agent whose manifest does not say it all, once.
func (c *Runner) takeInventory(ctx context.Context, to string) {
	if c.inventory == nil {
		c.inventory = &inventory{asked: map[string]bool{"": true}}
		for _, server := range c.servers() {
			c.listServer(ctx, server)
		}
		for _, server := range c.Called() {
			if !c.Copy.Find(cluster.MCPServer, server).Exists() {
				c.inventory.unlisted = "the manifests do not have the server " + server
			}
		}
		for _, agent := range c.Objects.All(cluster.Agent) {
			for _, peer := range agent.Peers() {
				takesATask := fields{"properties": fields{"task": fields{"type": "string"}}}
				c.inventory.tools = append(c.inventory.tools, checker.Tool{Name: format.DelegationPrefix + peer, Schema: takesATask})
			}
			if agent.HasOwnTools() {
				c.listAgent(ctx, agent.GetName())
			}
		}
	}
	if c.Deployed() {
		c.listAgent(ctx, to)
	}
}

func (c *Runner) listServer(ctx context.Context, server string) {
	var listed []definition
	text, err := gateway.MCP{Route: c.route(cluster.MCPServer, server, "")}.Definitions(ctx)
	if err := cmp.Or(err, json.Unmarshal(text, &listed)); err != nil {
		c.inventory.unlisted = fmt.Sprintf("%s does not list its tools: %s", server, err)
	}
	for _, d := range listed {
		tool := checker.Tool{Name: d.Name, Server: server, Schema: d.InputSchema}
		if _, stubbed := c.Stubs[server]; stubbed {
			signature, declared := c.Objects.Find(cluster.MCPServer, server).Signatures()[d.Name]
			if tool.Schema = nil; declared {
				tool.Schema = checker.Untyped(manifest.Parameters(signature))
			}
		}
		for _, prefix := range c.Objects.Prefixes()[server] {
			tool.Aliases = append(tool.Aliases, prefix+d.Name)
		}
		c.inventory.tools = append(c.inventory.tools, tool)
	}
}

// listAgent follows the peers of an agent that is already deployed, since no manifest names them.
func (c *Runner) listAgent(ctx context.Context, agent string) {
	if c.inventory.asked[agent] {
		return
	}
	c.inventory.asked[agent] = true
	var listed struct{ Tools []definition }
	if err := c.agent(agent).JSON(ctx, http.MethodGet, "/tools", nil, &listed); err != nil {
		c.inventory.unlisted = fmt.Sprintf("%s does not list its tools: %s", agent, err)
		skills, _ := c.agent(agent).Skills(ctx) // as older releases name them
		for _, name := range skills {
			listed.Tools = append(listed.Tools, definition{Name: name})
		}
	}
	for _, d := range listed.Tools {
		if !slices.ContainsFunc(c.inventory.tools, func(tool checker.Tool) bool { return tool.Name == d.Name }) {
			c.inventory.tools = append(c.inventory.tools, checker.Tool{Name: d.Name, Schema: d.Parameters})
		}
		if peer, is := strings.CutPrefix(d.Name, format.DelegationPrefix); is && c.Deployed() {
			c.listAgent(ctx, peer)
		} else if d.Name == codeModeTool && c.Deployed() {
			c.inventory.unlisted = agent + " has tools behind code mode"
		}
	}
}

func toolWords(tool checker.Tool) string {
	if tool.Server == "" {
		return "tool " + tool.Name
	}
	return "tool " + tool.Name + " of " + tool.Server
}

func peerWords(agent, peer string) string { return "peer " + peer + " of " + agent }

// Offers names the agents, tools and peers that cases could use.
func (c *Runner) Offers() []string {
	all := map[string]bool{}
	for _, agent := range c.Objects.All(cluster.Agent) {
		all["agent "+agent.GetName()] = true
		for _, peer := range agent.Peers() {
			all[peerWords(agent.GetName(), peer)] = true
		}
	}
	for _, tool := range cmp.Or(c.inventory, &inventory{}).tools {
		if !strings.HasPrefix(tool.Name, format.DelegationPrefix) && !strings.HasPrefix(tool.Name, reader.OutputTool) {
			all[toolWords(tool)] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// Used names those that a turn did use.
func (t Turn) Used(turn format.Turn) (used []string) {
	if turn.To != "" && turn.Remember == "" {
		used = append(used, "agent "+turn.To)
	}
	for _, step := range t.Steps {
		if step.Delegate != "" && !step.Unsent() {
			used = append(used, "agent "+step.Delegate, peerWords(step.Agent, step.Delegate))
		} else if step.Tool != "" && !step.Unsent() {
			used = append(used, toolWords(checker.Tool{Name: step.Tool, Server: step.Of.Server}))
		}
	}
	return used
}
