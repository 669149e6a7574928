// Package kinds has one row for each of KAOS's kinds. The specs' clients and the session learn of a kind only from here.
package kinds

import (
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The API that serves them.
const (
	Group   = "kaos.tools"
	Version = "v1alpha1"
)

// A Kind is what the suite knows of one kind of resource.
type Kind struct {
	// Name is the kind in the API.
	Name string
	// Route is its word in a route's name and path.
	Route string
	// Container names its pod's main container.
	Container string
	// Health is a path that only its running pod answers with one of Healthy.
	Health  string
	Healthy []int
	// References gives the kind that each field names, with the field as "parent.key".
	References map[string]string
	// Layer is where a failure behind its route lies.
	Layer string
	// Optional is true for a kind that older releases of KAOS lack.
	Optional bool
	// NoPodSpec is true for a kind whose pod cannot be patched.
	NoPodSpec bool
}

var ok = []int{http.StatusOK}

// All lists each kind before those that may refer to it.
var All = []Kind{
	{Name: "ModelAPI", Route: "modelapi", Container: "model-api", Health: "/health/liveliness", Healthy: ok, Layer: "model"},
	{
		Name: "MCPServer", Route: "mcp", Container: "mcp-server", Layer: "tool",
		// MCP has no health route. Only the server itself refuses a bare GET in these ways.
		Health: "/mcp", Healthy: []int{http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable},
	},
	{
		Name: "MemoryStore", Route: "memorystore", Container: "memory", Health: "/readyz", Healthy: ok, Layer: "memory", Optional: true, NoPodSpec: true,
		References: map[string]string{"summarization.modelAPI": "ModelAPI", "embedding.modelAPI": "ModelAPI"},
	},
	{
		Name: "Agent", Route: "agent", Container: "agent", Health: "/health", Healthy: ok, Layer: "agent",
		References: map[string]string{"spec.modelAPI": "ModelAPI", "spec.mcpServers": "MCPServer", "memory.memoryStore": "MemoryStore", "agentNetwork.access": "Agent"},
	},
}

// Prefix starts the names of a resource's Deployment and Service, and is the key of its pods' label.
func (k Kind) Prefix() string { return strings.ToLower(k.Name) }

// Plural is the kind in API paths and in RBAC.
func (k Kind) Plural() string {
	resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: k.Name}) // by the rules of English
	return resource.Resource
}

// Named gives the zero Kind for one that is not KAOS's.
func Named(name string) Kind { return find(func(k Kind) bool { return k.Name == name }) }

// Behind gives the kind whose route a gateway path takes, or the zero Kind.
func Behind(path string) Kind {
	words := strings.Split(path, "/")
	for _, word := range words[:max(0, len(words)-2)] {
		if kind := find(func(k Kind) bool { return k.Route == word }); kind.Name != "" {
			return kind
		}
	}
	return Kind{}
}

// Names lists the kinds' names.
func Names() (names []string) {
	for _, kind := range All {
		names = append(names, kind.Name)
	}
	return names
}

func find(match func(Kind) bool) Kind {
	if i := slices.IndexFunc(All, match); i >= 0 {
		return All[i]
	}
	return Kind{}
}
