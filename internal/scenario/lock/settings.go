package lock

import (
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// limitVariables and memoryVariables have, for each field under an Agent's config, the variable that may override it.
var (
	limitVariables = map[string]string{
		"reasoningLoopMaxSteps":            "AGENTIC_LOOP_MAX_STEPS",
		"autonomous.intervalSeconds":       "AUTONOMOUS_INTERVAL_SECONDS",
		"autonomous.maxIterRuntimeSeconds": "AUTONOMOUS_MAX_ITER_RUNTIME_SECONDS",
		"taskConfig.maxIterations":         "TASK_MAX_ITERATIONS",
		"taskConfig.maxRuntimeSeconds":     "TASK_MAX_RUNTIME_SECONDS",
		"taskConfig.maxToolCalls":          "TASK_MAX_TOOL_CALLS",
	}
	// These are under config.memory.
	memoryVariables = map[string]string{
		"enabled":                     "MEMORY_ENABLED",
		"memoryStore":                 "",
		"maxReadScope":                "MEMORY_MAX_READ_SCOPE",
		"tools":                       "MEMORY_TOOLS",
		"failureMode":                 "MEMORY_FAILURE_MODE",
		"contextLimit":                "MEMORY_CONTEXT_LIMIT",
		"clientParams.tokenBudget":    "MEMORY_SHORT_TERM_TOKEN_BUDGET",
		"clientParams.rollingSummary": "MEMORY_ROLLING_SUMMARY",
	}
)

// A declared is an Agent among the objects that its variables may come from.
type declared struct {
	manifest.Object
	objects *manifest.Set
}

// agent gives what the manifests say.
func (d declared) agent() Agent {
	agent := Agent{
		Model:        d.text("model", "MODEL_NAME"),
		ModelAPI:     d.Text("spec", "modelAPI"),
		Description:  d.text("config.description", "AGENT_DESCRIPTION"),
		SystemPrompt: d.text("config.systemPrompt", "AGENT_SYSTEM_PROMPT"),
		Instructions: d.text("config.instructions", "AGENT_INSTRUCTIONS"),
		Memory:       d.settings("config.memory.", memoryVariables),
		Limits:       d.settings("config.", limitVariables),
		Tools:        map[string]Tool{},
	}
	if d.Field("spec", "config", "autonomous", "enabled") != false {
		agent.Goal = d.text("config.autonomous.goal", "AUTONOMOUS_GOAL")
	}
	if !d.IsExposed() {
		agent.Expose = new(false)
	}
	scope := d.objects.Find(cluster.MemoryStore, d.Store()).Text("spec", "maxReadScope")
	if agent.Memory["maxReadScope"] == nil && scope != "" { // it then has its store's
		agent.Memory["maxReadScope"] = scope
	}
	return agent
}

func (d declared) text(field, variable string) string {
	text, _ := d.setting(field, variable).(string)
	return text
}

func (d declared) settings(under string, variables map[string]string) map[string]any {
	found := map[string]any{}
	for field, variable := range variables {
		if value := d.setting(under+field, variable); value != nil {
			found[field] = typed(value)
		}
	}
	return found
}

// typed gives a variable's text as the field would have it.
func typed(value any) any {
	text, _ := value.(string)
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return number
	}
	if text == "true" || text == "false" {
		return text == "true"
	}
	return value
}

// setting gives what the runtime gets: the user's own variable, or else the field, or else an entry of envFrom. It is nil for none.
func (d declared) setting(field, variable string) any {
	var own, inherited any
	for _, container := range d.Containers() {
		if name := container["name"]; name != nil && name != "agent" { // a sidecar
			continue
		}
		for _, entry := range objectsIn(container["env"]) {
			if entry["name"] == variable {
				own = d.valueOf(entry)
			}
		}
		for _, source := range objectsIn(container["envFrom"]) {
			key, fits := strings.CutPrefix(variable, textAt(source, "prefix"))
			if value := d.inConfigMap(textAt(source, "configMapRef", "name"), key); fits && value != nil {
				inherited = value
			}
		}
	}
	if own != nil {
		return own
	}
	if value := d.Field(strings.Split("spec."+field, ".")...); value != nil {
		return value
	}
	return inherited
}

// valueOf never reads a Secret.
func (d declared) valueOf(variable map[string]any) any {
	sources, _ := variable["valueFrom"].(map[string]any)
	if value := d.inConfigMap(textAt(sources, "configMapKeyRef", "name"), textAt(sources, "configMapKeyRef", "key")); value != nil {
		return value
	}
	for kind := range sources { // there is one
		return fmt.Sprintf("[from %s]", strings.Join(strings.Fields(kind+" "+textAt(sources, kind, "name")+" "+textAt(sources, kind, "key")), " "))
	}
	return textAt(variable, "value")
}

func (d declared) inConfigMap(name, key string) any {
	return d.objects.Find("ConfigMap", name).Field("data", key)
}

func textAt(object map[string]any, path ...string) string {
	text, _, _ := unstructured.NestedString(object, path...)
	return text
}

func objectsIn(list any) (objects []map[string]any) {
	items, _ := list.([]any)
	for _, item := range items {
		if object, is := item.(map[string]any); is {
			objects = append(objects, object)
		}
	}
	return objects
}
