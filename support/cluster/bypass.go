package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// bypassAnnotation marks a ModelAPI whose agents call its apiBase themselves, which spares the cluster a LiteLLM.
const bypassAnnotation = "kaos-acceptance/bypassed"

// BypassVariable gives such an agent that address.
const BypassVariable = "MODEL_API_URL"

// BypassedModel names an Agent's ModelAPI if that has the mark, and is "" for any other object.
func (b *Bundle) BypassedModel(name string) string {
	model, _ := b.Field(name, "spec", "modelAPI").(string)
	if owner := b.Owner(model); !owner.Has(model) || owner.Field(model, "metadata", "annotations", bypassAnnotation) == nil {
		return ""
	}
	return model
}

// bypassModel changes an Agent as it is sent. Only a variable in its podSpec wins over the operator's in every release.
func (b *Bundle) bypassModel(name string, agent *unstructured.Unstructured) {
	model := b.BypassedModel(name)
	if model == "" {
		return
	}
	named := func(name string) func(any) bool {
		return func(item any) bool { return item.(map[string]any)["name"] == name }
	}
	containers, _, _ := unstructured.NestedSlice(agent.Object, "spec", "podSpec", "containers")
	if !slices.ContainsFunc(containers, named("agent")) {
		containers = append(containers, map[string]any{"name": "agent"})
	}
	main := containers[slices.IndexFunc(containers, named("agent"))].(map[string]any)
	if env, _ := main["env"].([]any); !slices.ContainsFunc(env, named(BypassVariable)) {
		address, _, _ := unstructured.NestedString(b.Owner(model).Render(model).Object, "spec", "proxyConfig", "apiBase")
		main["env"] = append(env, map[string]any{"name": BypassVariable, "value": address})
	}
	_ = unstructured.SetNestedSlice(agent.Object, containers, "spec", "podSpec", "containers") // it has just been read there
}
