package lock

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/unique"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/proxy"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

const codeMode = "fastmcp-codemode"

// memoryTools are KAOS's own. The memory's settings stand for them.
var memoryTools = []string{"save_memory", "search_memory"}

// An Application is a scenario that runs.
type Application interface {
	// Offer gives an agent's first request to its model, or nil if it makes none.
	Offer(ctx context.Context, id, agent string) (*reader.Offer, error)
	Definitions(ctx context.Context, server string) ([]reader.Definition, error)
}

type observer struct {
	*proxy.Layout
	app    Application
	id     string
	clean  cleaner
	listed map[string][]reader.Definition
}

// Observe asks a running application what its agents can do. If a part of it does not answer, that is an error and no empty entry.
func Observe(ctx context.Context, layout *proxy.Layout, namespace string, app Application) (Lock, error) {
	id := unique.Text("lock")
	o := observer{Layout: layout, app: app, id: id, clean: perRun(namespace, id, time.Now()), listed: map[string][]reader.Definition{}}
	l := Lock{Version: Version, Agents: map[string]Agent{}}
	for _, object := range o.Objects.All(cluster.Agent) {
		agent, err := o.agent(ctx, object)
		if err != nil {
			return Lock{}, err
		}
		l.Agents[object.GetName()] = agent
	}
	return l.masked(o.clean), nil
}

func (o observer) agent(ctx context.Context, object manifest.Object) (Agent, error) {
	agent := declared{object, &o.Objects}.agent()
	for _, server := range object.Servers() {
		if err := o.addServer(ctx, &agent, Tool{Server: server}, ""); err != nil {
			return agent, err
		}
	}
	offer, whyNone, err := o.offer(ctx, object)
	if err != nil {
		return agent, err
	}
	for _, peer := range object.Peers() {
		if offer == nil || !o.Objects.Find(cluster.Agent, peer).Exists() { // one that is skipped is offered where it runs
			agent.Peers = append(agent.Peers, peer)
		}
	}
	if offer == nil {
		if object.IsCustom() || namesItsOwn(object) {
			agent.NotSeen = append(agent.NotSeen, "what it has beyond its manifest, since "+whyNone)
		}
		return agent, nil
	}

	agent.Model = cmp.Or(offer.Model, agent.Model)
	// The runtime's own default is KAOS's wording, so the manifest speaks wherever it has the whole text.
	if object.IsCustom() || strings.Contains(agent.SystemPrompt+agent.Instructions, "$(") {
		agent.SystemPrompt = ""
		agent.Instructions = o.clean(strings.Join(offer.Instructions, "\n\n"))
	}
	o.keepOffered(&agent, offer.Tools)
	return agent, nil
}

// namesItsOwn is true for an Agent whose variables replace the servers or the peers of its spec.
func namesItsOwn(agent manifest.Object) bool {
	return slices.ContainsFunc([]string{"MCP_SERVERS", "PEER_AGENTS", "AGENT_SUB_AGENTS"}, func(name string) bool {
		_, set := agent.Variable(name)
		return set
	})
}

// offer gives what an agent sends its model, or else why that cannot be known.
func (o observer) offer(ctx context.Context, agent manifest.Object) (offer *reader.Offer, whyNone string, err error) {
	if !agent.IsExposed() {
		return nil, "nothing can reach it", nil
	}
	if why := o.Unheard[agent.GetName()]; why != "" {
		return nil, why, nil
	}
	offer, err = o.app.Offer(ctx, o.id, agent.GetName())
	if offer != nil && offer.InStrings {
		return nil, "string mode mixes that with KAOS's own prompt", nil
	}
	return offer, "it answers a greeting without its model", err
}

// keepOffered leaves an agent the tools that its model gets, and those behind them.
func (o observer) keepOffered(agent *Agent, offered []reader.Definition) {
	kept := map[string]Tool{}
	for _, definition := range offered {
		tool, isListed := agent.Tools[definition.Name]
		peer, isPeer := strings.CutPrefix(definition.Name, format.DelegationPrefix)
		switch {
		case isListed:
			if tool.Parameters != nil { // an agent may word it anew
				tool.Description = definition.Description
			}
			kept[definition.Name] = tool
		case isPeer:
			agent.Peers = append(agent.Peers, peer)
		case !slices.Contains(memoryTools, definition.Name):
			kept[definition.Name] = Tool{Description: definition.Description, Parameters: schemaOf(definition.Parameters)}
		}
	}
	maps.DeleteFunc(agent.Tools, func(_ string, tool Tool) bool { return tool.Through == "" })
	maps.Copy(agent.Tools, kept)
}

// addServer adds the tools of the server that origin names. Code mode puts a prefix before their names.
func (o observer) addServer(ctx context.Context, agent *Agent, origin Tool, prefix string) error {
	server := o.Objects.Find(cluster.MCPServer, origin.Server)
	if _, known := o.listed[origin.Server]; !known {
		definitions, err := o.app.Definitions(ctx, origin.Server)
		if err != nil {
			return err
		}
		o.listed[origin.Server] = definitions
	}
	_, stubbed := o.Stubs[origin.Server]
	if stubbed {
		agent.NotSeen = append(agent.NotSeen, fmt.Sprintf("the real tools of %s, since it is stubbed", origin.Server))
	}
	runtime := server.Text("spec", "runtime")
	isKAOSs := !server.IsCustom() && runtime != "python-string"
	for _, definition := range o.listed[origin.Server] {
		tool := origin
		if !stubbed && !isKAOSs { // otherwise the words are not the team's
			tool.Description = definition.Description
			tool.Parameters = schemaOf(definition.Parameters)
		}
		agent.Tools[prefix+definition.Name] = tool
	}
	if runtime == codeMode && !stubbed && origin.Through == "" {
		return o.addBehind(ctx, agent, server)
	}
	return nil
}

func (o observer) addBehind(ctx context.Context, agent *Agent, front manifest.Object) error {
	var params struct{ Servers []struct{ Name, URL string } }
	if err := json.Unmarshal([]byte(front.Text("spec", "params")), &params); err != nil {
		agent.NotSeen = append(agent.NotSeen, fmt.Sprintf("the tools behind %s, since its params are not JSON", front.GetName()))
	}
	for _, behind := range params.Servers {
		_, address, _ := strings.Cut(behind.URL, "//mcpserver-")
		name := address[:max(0, strings.IndexAny(address+"/", ".:/"))]
		if !o.Copy.Find(cluster.MCPServer, name).Exists() {
			agent.NotSeen = append(agent.NotSeen, fmt.Sprintf("the tools of %s behind %s, since the manifests lack it", behind.Name, front.GetName()))
		} else if err := o.addServer(ctx, agent, Tool{Server: name, Through: front.GetName()}, behind.Name+"_"); err != nil {
			return err
		}
	}
	return nil
}

// schemaOf gives a JSON Schema without what libraries add or drop from one release to the next.
func schemaOf(text json.RawMessage) (schema any) {
	_ = kubejson.Unmarshal(text, &schema) // it is JSON, or there is none. This reader keeps whole numbers whole.
	tidy(schema)
	return schema
}

func tidy(value any) {
	if items, isList := value.([]any); isList {
		for _, item := range items {
			tidy(item)
		}
	}
	schema, _ := value.(map[string]any)
	for keyword, child := range schema {
		switch keyword {
		case "title", "$schema":
			delete(schema, keyword)
		case "required":
			names, _ := child.([]any)
			slices.SortFunc(names, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			named, _ := child.(map[string]any)
			tidy(slices.Collect(maps.Values(named)))
		case "default", "const", "enum", "examples": // these are data
		default:
			if keyword == "additionalProperties" && child == false {
				delete(schema, keyword)
			}
			tidy(child)
		}
	}
}
