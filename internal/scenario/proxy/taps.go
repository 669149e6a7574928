package proxy

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// The kinds of tap, and of what the proxy records.
const (
	Model = "model"
	Tool  = "tool"
	Peer  = "peer"
	HTTP  = "http"
)

// Suite is the caller of a direct call. Any other is Kind.name.
const Suite = "suite"

// imageCaller is the caller of an address in the scenario's images.
const imageCaller = "image"

const mockVariable = "DEBUG_MOCK_RESPONSES"

var (
	serverURL  = regexp.MustCompile(`(?i)http://mcpserver-([a-z0-9-]+)(?:\.([a-z0-9-]+)[a-z.]*)?:8000\b`)
	onlyAName  = regexp.MustCompile(`(?i)account|otel|label`)
	serverName = regexp.MustCompile(`mcpserver-([a-z0-9-]+)`)
)

// Tap is the path on the proxy by which a caller reaches a name.
func Tap(kind, caller, name string) string { return fmt.Sprintf("/%s/%s/%s/-", kind, caller, name) }

func callerOf(o manifest.Object) string { return o.GetKind() + "." + o.GetName() }

// Taps reports whether an agent reaches a server or a peer through the proxy.
func (l *Layout) Taps(kind, agent, name string) bool {
	return l.upstreams[Tap(kind, cluster.Agent+"."+agent, name)] != ""
}

// IsPlainServer is true for a program of the user's that runs as an MCPServer, and that neither an agent nor code mode takes tools from.
func (l *Layout) IsPlainServer(name string) bool {
	_, stubbed := l.Stubs[name]
	isAnAgents := slices.ContainsFunc(l.Copy.Objects, func(agent manifest.Object) bool { return slices.Contains(agent.Servers(), name) })
	return l.Copy.Find(cluster.MCPServer, name).IsCustom() && !stubbed && !isAnAgents && l.Objects.Prefixes()[name] == nil
}

// CallsServers reports whether anything but an agent or the suite is led to an MCPServer, as code mode is.
func (l *Layout) CallsServers() bool {
	for path := range l.upstreams {
		if words := strings.Split(path, "/"); words[1] == Tool && words[2] != Suite && !strings.HasPrefix(words[2], cluster.Agent+".") {
			return true
		}
	}
	return false
}

// Called names the MCPServers that an agent or another of the user's programs is led to.
func (l *Layout) Called() (servers []string) {
	for path := range l.upstreams {
		if words := strings.Split(path, "/"); words[1] == Tool && words[2] != Suite {
			servers = append(servers, words[3])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(servers)))
}

// ServersBehind names the MCPServers from which a caller's requests come, or gives nil if they may come from anything else.
// An address in a ConfigMap, a Secret or the images has that as its caller.
func (l *Layout) ServersBehind(caller string) (servers []string) {
	kind, name, _ := strings.Cut(caller, ".")
	if kind == cluster.MCPServer {
		return []string{name}
	}
	for _, o := range l.Copy.Objects {
		reads := (kind == "ConfigMap" || kind == "Secret") && strings.Contains(format.JSON(o.Field("spec")), format.JSON(name))
		if !reads && (caller != imageCaller || o.Images() == nil) {
			continue
		}
		if o.GetKind() != cluster.MCPServer {
			return nil
		}
		servers = append(servers, o.GetName())
	}
	return servers
}

func (l *Layout) tap(kind, caller, name, upstream string) string {
	l.upstreams[Tap(kind, caller, name)] = strings.TrimSuffix(upstream, "/")
	return address + Tap(kind, caller, name)
}

func service(kind, name string) string {
	return "http://" + strings.ToLower(kind) + "-" + name + ":8000"
}

func (l *Layout) serveAPIs() {
	replacer := func(caller string) *strings.Replacer {
		var pairs []string
		longestFirst := func(a, b string) int { return cmp.Compare(l.HTTP[b].Replaces, l.HTTP[a].Replaces) }
		for _, name := range slices.SortedFunc(maps.Keys(l.HTTP), longestFirst) {
			pairs = append(pairs, l.HTTP[name].Replaces, APIAddress(caller, name))
		}
		return strings.NewReplacer(pairs...)
	}
	for _, o := range l.Copy.Objects {
		before, own := format.JSON(o.Object), replacer(callerOf(o))
		if relocate.EachText(o.Unstructured, func(_, text string) string { return own.Replace(text) }); format.JSON(o.Object) != before {
			l.note(o, "leads to the scenario's http in place of the outside API")
		}
	}
	_ = json.Unmarshal([]byte(replacer(imageCaller).Replace(format.JSON(l.Scenario.Images))), &l.Images) // texts alone
}

func (l *Layout) tapAll() {
	for _, o := range l.Copy.Objects {
		_, stubbed := l.Stubs[o.GetName()]
		switch o.GetKind() {
		case cluster.MCPServer:
			if l.tap(Tool, Suite, o.GetName(), service(cluster.MCPServer, o.GetName())); !stubbed {
				l.tapAddresses(o)
				l.tapOutsideServers(o)
			}
		case cluster.Agent:
			l.tapAddresses(o)
			l.tapAgent(o)
		case "ConfigMap", "Secret", cluster.Deployment, cluster.StatefulSet, cluster.ReplicaSet, cluster.Pod, cluster.Job:
			l.tapAddresses(o)
		}
	}
}

// tapAddresses leads an object's own calls of MCPServers, such as those of code mode, through the proxy.
func (l *Layout) tapAddresses(o manifest.Object) {
	relocate.EachText(o.Unstructured, func(key, text string) string {
		if manifest.IsProse(key) {
			return text
		}
		text = serverURL.ReplaceAllStringFunc(text, func(found string) string {
			parts := serverURL.FindStringSubmatch(strings.ToLower(found))
			if !l.Copy.Find(cluster.MCPServer, parts[1]).Exists() || parts[2] != "" && parts[2] != o.GetNamespace() {
				return found
			}
			return l.tap(Tool, callerOf(o), parts[1], service(cluster.MCPServer, parts[1]))
		})
		for _, left := range serverName.FindAllStringSubmatch(serverURL.ReplaceAllString(text, ""), -1) {
			if l.Copy.Find(cluster.MCPServer, left[1]).Exists() && !onlyAName.MatchString(key) {
				l.Bypassed[left[1]] = fmt.Sprintf("%s names it in another way than as %s", o.Key(), service(cluster.MCPServer, left[1]))
			}
		}
		return text
	})
}

// tapOutsideServers does that for the servers behind code mode that the manifests do not have.
func (l *Layout) tapOutsideServers(o manifest.Object) {
	params, _ := format.ParseJSON(o.Text("spec", "params"))
	typed, _ := params.(fields)
	servers, _ := typed["servers"].([]any)
	for _, item := range servers {
		server, _ := item.(fields)
		at, err := url.Parse(fmt.Sprint(server["url"]))
		if o.Text("spec", "runtime") == "fastmcp-codemode" && err == nil && at.Host != "" && at.User == nil && !strings.HasPrefix(at.String(), address) {
			server["url"] = l.tap(Tool, callerOf(o), url.PathEscape(fmt.Sprint(server["name"])), at.Scheme+"://"+at.Host) + at.RequestURI()
			o.Object["spec"].(fields)["params"] = format.JSON(params)
		}
	}
}

func (l *Layout) tapAgent(agent manifest.Object) {
	name := agent.GetName()
	lead := func(variable, kind, to, upstream string) bool {
		own, set := agent.Variable(variable)
		if strings.HasPrefix(own, address) {
			return true
		} else if set && (l.Live || kind != Model) {
			if upstream = own; own == "" || strings.Contains(own, "$(") {
				return false
			}
		}
		setVariable(agent, variable, l.tap(kind, callerOf(agent), to, upstream))
		return true
	}
	model := service(cluster.ModelAPI, agent.Text("spec", "modelAPI"))
	if l.Live && l.Copy.Find(cluster.ModelAPI, agent.Text("spec", "modelAPI")).Text("spec", "mode") == "Hosted" {
		model = strings.Replace(model, ":8000", ":11434", 1)
	}
	if !lead("MODEL_API_URL", Model, name, model) {
		l.Unheard[name] = "its MODEL_API_URL comes from elsewhere"
	}
	if _, mocked := agent.Variable(mockVariable); mocked && l.Live {
		l.Unheard[name] = "it has " + mockVariable
	} else if removeVariable(agent, mockVariable) {
		l.note(agent, "has lost its "+mockVariable)
	}
	for _, server := range agent.Servers() {
		lead("MCP_SERVER_"+server+"_URL", Tool, server, service(cluster.MCPServer, server))
	}
	_, hasOwnPeers := agent.Variable("AGENT_SUB_AGENTS") // which the runtime takes in place of the operator's
	for _, peer := range agent.Peers() {
		if hasOwnPeers {
			break
		}
		lead("PEER_AGENT_"+strings.ToUpper(strings.ReplaceAll(peer, "-", "_"))+"_CARD_URL", Peer, peer, service(cluster.Agent, peer))
	}
	iterates := func(c format.Case) bool {
		return slices.ContainsFunc(c.Turns, func(t format.Turn) bool { return t.To == name && t.Iteration != "" })
	}
	if agent.Goal() != "" && slices.ContainsFunc(l.Cases, iterates) {
		setVariable(agent, "AUTONOMOUS_INTERVAL_SECONDS", "0")
		l.note(agent, "does not pause between iterations")
	}
}

func named(name string) func(any) bool {
	return func(item any) bool {
		entry, _ := item.(fields)
		return entry["name"] == name
	}
}

func removeVariable(agent manifest.Object, name string) (removed bool) {
	for _, container := range agent.Containers() {
		if env, _ := container["env"].([]any); slices.ContainsFunc(env, named(name)) {
			container["env"], removed = slices.DeleteFunc(env, named(name)), true
		}
	}
	return removed
}

// setVariable uses the agent's podSpec, whose variables win over the operator's.
func setVariable(agent manifest.Object, name, value string) {
	removeVariable(agent, name)
	containers, _ := agent.Field("spec", "podSpec", "containers").([]any)
	if !slices.ContainsFunc(containers, named("agent")) {
		containers = append(containers, fields{"name": "agent"})
	}
	main := containers[slices.IndexFunc(containers, named("agent"))].(fields)
	env, _ := main["env"].([]any)
	main["env"] = append(env, fields{"name": name, "value": value})
	_ = unstructured.SetNestedSlice(agent.Object, containers, "spec", "podSpec", "containers") // the API server refuses a spec that is no object
}
