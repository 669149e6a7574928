package format

import (
	"cmp"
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

// Text gives the value of a Secret's key.
func (s Secret) Text() string {
	if s.Env != "" {
		return os.Getenv(s.Env)
	}
	return s.Value
}

// world checks what stands around the agents.
func (c *check) world() {
	for key, count := range map[string]int{"skip": len(c.Skip), "secrets": len(c.Secrets), "images": len(c.Images), "stubs": len(c.Stubs), "http": len(c.HTTP), "ignoreHosts": len(c.IgnoreHosts)} {
		if c.Deployed() && count > 0 {
			c.refuse(path{key}, "%s changes what is deployed, so it needs manifests", key)
		}
	}
	if c.Deployed() {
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
	c.listTools()
}

// addresses notes each outside API that replaces nothing, and checks that nothing else leads to the real application.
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
	left := readable
	for _, name := range sortedKeys(c.HTTP) {
		if left = strings.ReplaceAll(left, c.HTTP[name].Replaces, ""); !strings.Contains(readable, c.HTTP[name].Replaces) {
			c.HiddenAPIs = append(c.HiddenAPIs, name)
			c.Remarks = append(c.Remarks, fmt.Sprintf("%s: the manifests do not have the text %q, so only the sandbox's containers lead a program to %s",
				c.Position("http", name, "replaces"), c.HTTP[name].Replaces, name))
		}
		for route, entries := range c.HTTP[name].Routes {
			c.entries(entries, "http", name, "routes", route)
		}
	}
	left = strings.ToLower(left)
	for _, o := range c.entrances {
		for _, found := range publicHost.FindAllStringSubmatch(JSON(o.Field("spec")), -1) {
			for _, host := range strings.FieldsFunc(found[1], func(c rune) bool { return c == '"' || c == ',' }) {
				if strings.Contains(host, ".") && strings.Contains(left, "://"+host) {
					c.refuse(path{"manifests"}, "the manifests have an address at %s, which %s leads to the real application; serve it under http, or use the Service's name", host, o.Key())
				}
			}
		}
	}
}

func (c *check) stubs() {
	used := map[string]bool{}
	for _, o := range c.Objects.Objects {
		for _, name := range o.Servers() {
			used[name] = true
		}
	}
	for _, name := range sortedKeys(c.Stubs) {
		server := c.Objects.Find(cluster.MCPServer, name)
		if !server.Exists() && !used[name] {
			c.refuse(path{"stubs", name}, "the manifests have no MCPServer %q%s", name, c.among(name, func() []string { return append(sortedKeys(used), c.Objects.Names(cluster.MCPServer)...) }))
		}
		declared := server.Signatures()
		for _, tool := range sortedKeys(c.Stubs[name]) {
			if _, has := declared[tool]; declared != nil && !has {
				c.refuse(path{"stubs", name, tool}, "the real MCPServer %s has no tool %q%s", name, tool, c.among(tool, func() []string { return sortedKeys(declared) }))
			}
			for i, entry := range c.Stubs[name][tool] {
				for key := range entry.When {
					if parameters := manifest.Parameters(cmp.Or(declared[tool], anyArguments)); parameters != nil && !slices.Contains(sortedKeys(parameters), key) {
						c.refuse(path{"stubs", name, tool, i}, "%s takes no argument %q%s", tool, key, c.among(key, func() []string { return sortedKeys(parameters) }))
					}
				}
			}
			c.entries(c.Stubs[name][tool], "stubs", name, tool)
		}
	}
}

func (c *check) entries(entries []Entry, at ...any) {
	for i, entry := range entries {
		switch here := append(slices.Clip(at), i); {
		case entry.Raises != "" && entry.Returns != "":
			c.refuse(here, "an entry has returns or raises, and not both")
		case matcherInWhen.MatchString(JSON(entry.When)):
			c.refuse(here, "when takes values, and no matchers")
		case i > 0 && len(entries[i-1].When) == 0 && entries[i-1].Times == 0:
			c.refuse(here, "the entry before this one fits every call and is never used up; give it when or times")
		}
	}
}

// listTools reads which tools and peers there are, as far as the manifests say.
func (c *check) listTools() {
	tools, prefixes, complete := map[string][]string{}, c.Objects.Prefixes(), true
	called := map[string]bool{}
	for _, o := range c.Objects.Objects {
		for _, name := range slices.Concat(o.Servers(), o.Mentions()) {
			called[name] = true
		}
	}
	add := func(server, tool, signature string) {
		for _, prefix := range append([]string{""}, prefixes[server]...) {
			tools[prefix+tool] = append(tools[prefix+tool], signature)
		}
	}
	for name, stubs := range c.Stubs {
		declared := c.Objects.Find(cluster.MCPServer, name).Signatures()
		for tool := range stubs {
			if signature, known := declared[tool]; known {
				add(name, tool, signature)
			} else {
				add(name, tool, anyArguments)
			}
		}
	}
	for _, o := range c.Objects.Objects {
		if _, stubbed := c.Stubs[o.GetName()]; o.GetKind() == cluster.Agent {
			c.peers = append(c.peers, o.Peers()...)
			complete = complete && !o.HasOwnTools()
		} else if o.GetKind() == cluster.MCPServer && !stubbed && called[o.GetName()] {
			complete = complete && o.Signatures() != nil
			for tool, signature := range o.Signatures() {
				add(o.GetName(), tool, signature)
			}
		}
	}
	if slices.Sort(c.peers); complete {
		c.tools = tools
	}
}
