// Package manifest reads a user's Kubernetes objects from files, kustomizations and Helm charts, and checks them.
package manifest

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/relocate"
)

// An Object is one of the user's. The zero one stands for none.
type Object struct {
	*unstructured.Unstructured
	// source has no nodes for an object that was built.
	source yamlfile.Source
}

// Exists is false for the zero Object.
func (o Object) Exists() bool { return o.Unstructured != nil }

// Key is Kind/name.
func (o Object) Key() string { return cluster.Key(o.GetKind(), o.GetName()) }

// Position gives the file of a field, and its line if the object was written there.
func (o Object) Position(path ...any) string {
	if o.source.Root == nil {
		return o.source.Name
	}
	return o.source.Position(path...)
}

// Field gives a field, or nil.
func (o Object) Field(path ...string) any {
	if !o.Exists() {
		return nil
	}
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	return value
}

// Text gives a field that is a text, or "".
func (o Object) Text(path ...string) string {
	value, _ := o.Field(path...).(string)
	return value
}

// Texts gives the texts in a field that is a list.
func (o Object) Texts(path ...string) (texts []string) {
	items, _ := o.Field(path...).([]any)
	for _, item := range items {
		if text, is := item.(string); is {
			texts = append(texts, text)
		}
	}
	return texts
}

// Servers names an Agent's MCPServers.
func (o Object) Servers() []string { return o.Texts("spec", "mcpServers") }

// Peers names those that an Agent may delegate to.
func (o Object) Peers() []string { return o.Texts("spec", "agentNetwork", "access") }

// Store names an Agent's MemoryStore, or is "".
func (o Object) Store() string { return o.Text("spec", "config", "memory", "memoryStore") }

// Models names the ModelAPIs of an Agent or a MemoryStore.
func (o Object) Models() []string {
	names := []string{o.Text("spec", "modelAPI"), o.Text("spec", "models", "summarization", "modelAPI"), o.Text("spec", "models", "embedding", "modelAPI")}
	return slices.Compact(slices.DeleteFunc(names, func(name string) bool { return name == "" }))
}

// Goal is an Agent's startup goal, or "".
func (o Object) Goal() string {
	if o.Field("spec", "config", "autonomous", "enabled") == false {
		return ""
	}
	return o.Text("spec", "config", "autonomous", "goal")
}

// IsExposed is false for an Agent that nothing can reach.
func (o Object) IsExposed() bool { return o.Field("spec", "agentNetwork", "expose") != false }

// Containers lists what a KAOS resource says of its containers.
func (o Object) Containers() (containers []map[string]any) {
	inPod, _ := o.Field("spec", "podSpec", "containers").([]any)
	for _, item := range append([]any{o.Field("spec", "container")}, inPod...) {
		if container, is := item.(map[string]any); is {
			containers = append(containers, container)
		}
	}
	return containers
}

// IsCustom is true for a KAOS resource that runs a program of the user's.
func (o Object) IsCustom() bool {
	return slices.ContainsFunc(o.Containers(), func(c map[string]any) bool {
		image, _ := c["image"].(string)
		return c["command"] != nil || image != "" && !strings.Contains(image, "axsauze/kaos-")
	})
}

// Variable gives a variable that the user has set on a KAOS resource. One that comes from elsewhere has the value "".
func (o Object) Variable(name string) (value string, set bool) {
	for _, container := range o.Containers() {
		env, _ := container["env"].([]any)
		for _, item := range env {
			if variable, _ := item.(map[string]any); variable["name"] == name {
				value, _ = variable["value"].(string)
				set = true
			}
		}
	}
	return value, set
}

// IsClusterScoped is true for an object that no namespace can hold.
func (o Object) IsClusterScoped() bool {
	return openapi.IsCertainlyClusterScoped(kyaml.TypeMeta{APIVersion: o.GetAPIVersion(), Kind: o.GetKind()}) ||
		strings.HasPrefix(o.GetKind(), "Cluster") && o.GetKind() != "Cluster" || o.GetKind() == "GatewayClass"
}

var entrances = regexp.MustCompile(`Route(TCP|UDP)?$|^(Ingress|Gateway|X?ListenerSet|VirtualService|HTTPProxy|DNSEndpoint)$`)

// IsEntrance is true for an object that takes traffic from outside.
func (o Object) IsEntrance() bool { return entrances.MatchString(o.GetKind()) }

// A Set is objects in their order, each Kind/name once.
type Set struct {
	Objects []Object
	index   map[string]int
}

// Put adds an object, or replaces the one with its key.
func (s *Set) Put(o Object) {
	if i, has := s.index[o.Key()]; has {
		s.Objects[i] = o
		return
	} else if s.index == nil {
		s.index = map[string]int{}
	}
	s.index[o.Key()], s.Objects = len(s.Objects), append(s.Objects, o)
}

// Find gives the zero Object if there is none.
func (s *Set) Find(kind, name string) Object {
	if i, has := s.index[cluster.Key(kind, name)]; has {
		return s.Objects[i]
	}
	return Object{}
}

// All lists the objects of a kind.
func (s *Set) All(kind string) []Object {
	return slices.DeleteFunc(slices.Clone(s.Objects), func(o Object) bool { return o.GetKind() != kind })
}

// Names lists their names.
func (s *Set) Names(kind string) (names []string) {
	for _, o := range s.All(kind) {
		names = append(names, o.GetName())
	}
	return names
}

var serverInURL = regexp.MustCompile(`//mcpserver-([a-z0-9-]+)`)

// Mentions names the MCPServers whose address an object has.
func (o Object) Mentions() (servers []string) {
	relocate.EachText(o.Unstructured, func(_, text string) string {
		for _, found := range serverInURL.FindAllStringSubmatch(text, -1) {
			servers = append(servers, found[1])
		}
		return text
	})
	return servers
}

// Prefixes gives, for each MCPServer behind one in code mode, what that puts before its tools' names.
func (s *Set) Prefixes() map[string][]string {
	prefixes := map[string][]string{}
	for _, o := range s.All(cluster.MCPServer) {
		var params struct{ Servers []struct{ Name, URL string } }
		_ = json.Unmarshal([]byte(o.Text("spec", "params")), &params) // other runtimes have other params
		for _, server := range params.Servers {
			if found := serverInURL.FindStringSubmatch(server.URL); found != nil {
				prefixes[found[1]] = append(prefixes[found[1]], server.Name+"_")
			}
		}
	}
	return prefixes
}

var definition = regexp.MustCompile(`(?ms)^(?:async +)?def +(\w+) *\((.*?)\) *(?:->|:)|^(\w+) *=|^from \S+ import ([^\n]*)`)

// Signatures gives the parameters of each tool that a python-string server may have, as they are written. It is nil for any other server.
func (o Object) Signatures() map[string]string {
	if o.Text("spec", "runtime") != "python-string" || o.Text("spec", "params") == "" || o.IsCustom() {
		return nil
	}
	signatures := map[string]string{}
	for _, found := range definition.FindAllStringSubmatch(o.Text("spec", "params"), -1) {
		signatures[found[1]] = found[2]
		for _, name := range strings.FieldsFunc(found[3]+found[4], func(c rune) bool { return strings.ContainsRune(" ,()", c) }) {
			signatures[name] = "**unknown"
		}
	}
	delete(signatures, "")
	return signatures
}

var parameter = regexp.MustCompile(`(?:^|,)\s*(\w+)(?:(?:[^,=\[]|\[[^=]*?\])*=\s*("[^"]*"|'[^']*'|-?[\d.]+|True|False))?`)

// Parameters gives those in a signature, each with its default if that is a plain value. It is nil for one that may take any.
func Parameters(signature string) map[string]any {
	if strings.Contains(signature, "**") || strings.Contains(signature, "#") {
		return nil
	}
	parameters := map[string]any{}
	for _, found := range parameter.FindAllStringSubmatch(signature, -1) {
		switch written := found[2]; {
		case written == "":
			parameters[found[1]] = nil
		case strings.ContainsAny(written[:1], `"'`):
			parameters[found[1]] = written[1 : len(written)-1]
		case written == "True" || written == "False":
			parameters[found[1]] = written == "True"
		default:
			parameters[found[1]] = json.Number(written)
		}
	}
	return parameters
}

// HasOwnTools is true for an Agent that may have tools or peers beyond those that its spec lists.
func (o Object) HasOwnTools() bool {
	return o.IsCustom() || o.Field("spec", "config", "memory", "tools") != nil || slices.ContainsFunc([]string{"MCP_SERVERS", "PEER_AGENTS", "AGENT_SUB_AGENTS", "MEMORY_TOOLS"}, func(name string) bool {
		_, set := o.Variable(name)
		return set
	})
}

// IsProse is true for the key of a text that only a model or a person reads.
func IsProse(key string) bool {
	return slices.Contains([]string{"instructions", "description", "systemPrompt", "goal"}, key)
}
