package format

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

const anyArguments = "**"

var (
	publicHost    = regexp.MustCompile(`"host(?:name)?s?":\[?((?:"[^"]+",?)+)`)
	matcherInWhen = regexp.MustCompile(`:\{"(contains|matches|not|judge)":`)
)

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// amongNames is among for names that are at hand.
func (c *check) amongNames(word string, names []string) string {
	return c.among(word, func() []string { return names })
}

// Text gives the value of a Secret's key.
func (s Secret) Text() string {
	if s.Env != "" {
		return os.Getenv(s.Env)
	}
	return s.Value
}

// world checks what stands around the agents.
func (c *check) world() {
	if c.Deployed() {
		c.noWorld()
		return
	}
	c.registerSecrets()
	readable := JSON(c.Images)
	for _, keys := range c.Secrets {
		for _, secret := range keys {
			readable += secret.Text()
		}
	}
	c.addresses(readable)
	c.stubs()
	c.listPeers()
	c.listTools()
}

// noWorld is for a scenario about agents that are already deployed.
func (c *check) noWorld() {
	sizes := map[string]int{
		"skip": len(c.Skip), "secrets": len(c.Secrets), "images": len(c.Images),
		"stubs": len(c.Stubs), "http": len(c.HTTP), "ignoreHosts": len(c.IgnoreHosts),
	}
	for _, key := range sortedKeys(sizes) {
		if sizes[key] > 0 {
			c.refuse(path{key}, "%s changes what is deployed, so it needs manifests", key)
		}
	}
}

// addresses notes each outside API that replaces nothing, and checks that nothing else leads to the real application.
// readable is what the pods can read beside the manifests.
func (c *check) addresses(readable string) {
	var texts []string
	for _, o := range c.Objects.Objects {
		if kind := o.GetKind(); kind == "Endpoints" || kind == "EndpointSlice" {
			c.refuse(path{"manifests"}, "%s has fixed addresses, which may be those of the real application; add skip: [%[1]s]", o.Key())
		}
		relocate.EachText(o.Unstructured, func(name, text string) string {
			if !o.IsEntrance() && !manifest.IsProse(name) {
				texts = append(texts, text)
			}
			return text
		})
	}
	readable += strings.Join(texts, "\n")
	unreplaced := readable
	for _, name := range sortedKeys(c.HTTP) {
		api := c.HTTP[name]
		unreplaced = strings.ReplaceAll(unreplaced, api.Replaces, "")
		if !strings.Contains(readable, api.Replaces) {
			c.HiddenAPIs = append(c.HiddenAPIs, name)
			c.Remarks = append(c.Remarks, fmt.Sprintf("%s: the manifests do not have the text %q, so only the sandbox's containers lead a program to %s",
				c.Position("http", name, "replaces"), api.Replaces, name))
		}
		for _, route := range sortedKeys(api.Routes) {
			c.entries(api.Routes[route], "http", name, "routes", route)
		}
	}
	c.publicAddresses(strings.ToLower(unreplaced))
}

// publicAddresses refuses a text with the address of one of the application's own entrances.
func (c *check) publicAddresses(text string) {
	const problem = "the manifests have an address at %s, which %s leads to the real application; serve it under http, or use the Service's name"
	for _, o := range c.entrances {
		for _, host := range hostsOf(o) {
			if strings.Contains(host, ".") && strings.Contains(text, "://"+host) {
				c.refuse(path{"manifests"}, problem, host, o.Key())
			}
		}
	}
}

func hostsOf(entrance manifest.Object) (hosts []string) {
	isSeparator := func(c rune) bool { return c == '"' || c == ',' }
	for _, found := range publicHost.FindAllStringSubmatch(JSON(entrance.Field("spec")), -1) {
		hosts = append(hosts, strings.FieldsFunc(found[1], isSeparator)...)
	}
	return hosts
}

func (c *check) stubs() {
	used := map[string]bool{}
	for _, o := range c.Objects.Objects {
		for _, name := range o.Servers() {
			used[name] = true
		}
	}
	allServers := func() []string { return append(sortedKeys(used), c.Objects.Names(cluster.MCPServer)...) }
	for _, name := range sortedKeys(c.Stubs) {
		server := c.Objects.Find(cluster.MCPServer, name)
		if !server.Exists() && !used[name] {
			c.refuse(path{"stubs", name}, "the manifests have no MCPServer %q%s", name, c.among(name, allServers))
		}
		declared := server.Signatures()
		for _, tool := range sortedKeys(c.Stubs[name]) {
			signature, has := declared[tool]
			if declared != nil && !has {
				c.refuse(path{"stubs", name, tool}, "the real MCPServer %s has no tool %q%s", name, tool, c.amongNames(tool, sortedKeys(declared)))
			}
			if signature != "" {
				c.stubArguments(name, tool, manifest.Parameters(signature))
			}
			c.entries(c.Stubs[name][tool], "stubs", name, tool)
		}
	}
}

// stubArguments refuses an entry that waits for an argument which the real tool lacks.
func (c *check) stubArguments(server, tool string, parameters map[string]any) {
	if parameters == nil { // it takes any
		return
	}
	for i, entry := range c.Stubs[server][tool] {
		for _, key := range sortedKeys(entry.When) {
			if _, takes := parameters[key]; !takes {
				c.refuse(path{"stubs", server, tool, i}, "%s takes no argument %q%s", tool, key, c.amongNames(key, sortedKeys(parameters)))
			}
		}
	}
}

func (c *check) entries(entries []Entry, at ...any) {
	for i, entry := range entries {
		here := slices.Concat(at, path{i})
		switch {
		case entry.Raises != "" && entry.Returns != "":
			c.refuse(here, "an entry has returns or raises, and not both")
		case matcherInWhen.MatchString(JSON(entry.When)):
			c.refuse(here, "when takes values, and no matchers")
		case i > 0 && len(entries[i-1].When) == 0 && entries[i-1].Times == 0:
			c.refuse(here, "the entry before this one fits every call and is never used up; give it when or times")
		}
	}
}

func (c *check) listPeers() {
	for _, agent := range c.Objects.All(cluster.Agent) {
		c.peers = append(c.peers, agent.Peers()...)
	}
	slices.Sort(c.peers)
}

// listTools reads which tools there are, if the manifests say it all.
func (c *check) listTools() {
	if slices.ContainsFunc(c.Objects.All(cluster.Agent), manifest.Object.HasOwnTools) {
		return
	}
	byServer := c.stubbedSignatures()
	called := map[string]bool{}
	for _, o := range c.Objects.Objects {
		for _, name := range slices.Concat(o.Servers(), o.Mentions()) {
			called[name] = true
		}
	}
	for _, server := range c.Objects.All(cluster.MCPServer) {
		name := server.GetName()
		if _, stubbed := c.Stubs[name]; stubbed || !called[name] {
			continue
		}
		byServer[name] = server.Signatures()
		if byServer[name] == nil {
			return
		}
	}
	prefixes := c.Objects.Prefixes()
	c.tools = map[string][]string{}
	for server, signatures := range byServer {
		for tool, signature := range signatures {
			for _, prefix := range append([]string{""}, prefixes[server]...) {
				c.tools[prefix+tool] = append(c.tools[prefix+tool], signature)
			}
		}
	}
}

// stubbedSignatures gives each stub's tools, with the real signature where that is known.
func (c *check) stubbedSignatures() map[string]map[string]string {
	byServer := map[string]map[string]string{}
	for server, stubs := range c.Stubs {
		declared := c.Objects.Find(cluster.MCPServer, server).Signatures()
		byServer[server] = map[string]string{}
		for tool := range stubs {
			signature, known := declared[tool]
			if !known {
				signature = anyArguments
			}
			byServer[server][tool] = signature
		}
	}
	return byServer
}
