package scenario

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

var (
	//go:embed stage.py
	stageProgram string
	//go:embed stub.py
	stubProgram string
)

// stageName is the recording model in a scenario's namespace.
const stageName = "kaos-acceptance-model"

type fields = map[string]any

func kaosObject(kind, name string, spec fields) object {
	return &unstructured.Unstructured{Object: fields{"apiVersion": kinds.Group + "/" + kinds.Version, "kind": kind, "metadata": fields{"name": name}, "spec": spec}}
}

// literal keeps Kubernetes from expanding $(NAME) in a variable or an argument.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func jsonVariable(name string, value any) fields {
	text, _ := json.Marshal(value) // texts alone
	return fields{"name": name, "value": literal(string(text))}
}

func pythonServer(name, program string, env fields) object {
	return kaosObject(cluster.MCPServer, name, fields{"runtime": "python-string", "container": fields{
		"command": []any{"python", "-c"}, "args": []any{literal(program)}, "env": []any{env},
	}})
}

// rewired gives the objects to apply, and says what differs from the manifests.
func (s *Scenario) rewired(live bool) (objects []object, changes []string) {
	r := &Scenario{Cases: s.Cases}
	for _, o := range s.objects {
		if _, stubbed := s.Stubs[o.GetName()]; !stubbed || o.GetKind() != cluster.MCPServer {
			r.objects = append(r.objects, asNew(o))
		}
	}
	note := func(o object, change string) { changes = append(changes, keyOf(o)+" "+change) }
	for _, name := range slices.Sorted(maps.Keys(s.Stubs)) {
		r.objects = append(r.objects, pythonServer(name, stubProgram, jsonVariable("STUB_TOOLS", s.Stubs[name])))
		note(r.objects[len(r.objects)-1], "is replaced by its stubs")
	}
	if !live {
		r.script(note)
	}
	return r.objects, changes
}

// asNew drops what a cluster adds to an object, as in the output of kubectl get.
func asNew(o object) object {
	o = o.DeepCopy()
	delete(o.Object, "status")
	for _, name := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences", "finalizers"} {
		unstructured.RemoveNestedField(o.Object, "metadata", name)
	}
	return o
}

// script leads every model to the stage.
func (s *Scenario) script(note func(object, string)) {
	goals, wanted := map[string]string{}, map[string]bool{}
	for _, agent := range s.all(cluster.Agent) {
		wanted[text(agent, "spec", "modelAPI")] = true
		if removeVariable(agent, "DEBUG_MOCK_RESPONSES") {
			note(agent, "has lost its DEBUG_MOCK_RESPONSES")
		}
		setVariable(agent, "MODEL_NAME", "agent/"+agent.GetName())
		if goal := goalOf(agent); goal != "" {
			goals[agent.GetName()] = goal
		}
		if s.iterates(agent.GetName()) {
			setVariable(agent, "AUTONOMOUS_INTERVAL_SECONDS", "0")
			note(agent, "does not pause between iterations")
		}
	}
	for _, store := range s.all(cluster.MemoryStore) {
		wanted[text(store, "spec", "models", "summarization", "modelAPI")], wanted[text(store, "spec", "models", "embedding", "modelAPI")] = true, true
		if spec, _ := store.Object["spec"].(fields); text(store, "spec", "storage", "type") == "external" {
			spec["storage"] = fields{"type": "local"}
			delete(spec, "replicas")
			note(store, "keeps its data on a volume, and not in its database")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if name != "" && s.find(cluster.ModelAPI, name) == nil {
			s.objects = append(s.objects, kaosObject(cluster.ModelAPI, name, fields{"proxyConfig": fields{"models": []any{"*"}}}))
		}
	}
	for _, model := range s.all(cluster.ModelAPI) {
		models := []any{"agent/*"}
		for _, name := range append(texts(model, "spec", "proxyConfig", "models"), text(model, "spec", "hostedConfig", "model")) {
			if name != "" {
				models = append(models, name)
			}
		}
		model.Object["spec"] = fields{"mode": "Proxy", "proxyConfig": fields{
			"provider": "openai", "models": models, "apiBase": "http://mcpserver-" + stageName + ":8000/v1", "apiKey": fields{"value": "unchecked-by-the-stage"},
		}}
		note(model, "leads to the recording model, which its agents ask for the model agent/<name>")
	}
	library, _ := json.Marshal(recorder.Source) // a JSON text is a Python text too
	prelude := fmt.Sprintf("import sys, types\nsys.modules['recorder'] = types.ModuleType('recorder')\nexec(%s, vars(sys.modules['recorder']))\n", library)
	s.objects = append(s.objects, pythonServer(stageName, prelude+stageProgram, jsonVariable("STAGE_GOALS", goals)))
}

func (s *Scenario) iterates(agent string) bool {
	return slices.ContainsFunc(s.Cases, func(c testCase) bool {
		return slices.ContainsFunc(c.Turns, func(t turn) bool { return t.To == agent && t.Iteration != "" })
	})
}

func named(name string) func(any) bool {
	return func(item any) bool {
		entry, _ := item.(fields)
		return entry["name"] == name
	}
}

// mainContainer gives the agent's container in its podSpec, whose variables win over the operator's.
func mainContainer(agent object) fields {
	containers, _ := field(agent, "spec", "podSpec", "containers").([]any)
	if !slices.ContainsFunc(containers, named("agent")) {
		_ = unstructured.SetNestedSlice(agent.Object, append(containers, fields{"name": "agent"}), "spec", "podSpec", "containers") // the API server refuses a spec that is no object
		containers, _ = field(agent, "spec", "podSpec", "containers").([]any)
	}
	if i := slices.IndexFunc(containers, named("agent")); i >= 0 {
		return containers[i].(fields)
	}
	return fields{}
}

func removeVariable(agent object, name string) (removed bool) {
	own, _ := field(agent, "spec", "container").(fields)
	for _, container := range []fields{own, mainContainer(agent)} {
		if env, _ := container["env"].([]any); slices.ContainsFunc(env, named(name)) {
			container["env"], removed = slices.DeleteFunc(env, named(name)), true
		}
	}
	return removed
}

func setVariable(agent object, name, value string) {
	removeVariable(agent, name)
	env, _ := mainContainer(agent)["env"].([]any)
	mainContainer(agent)["env"] = append(env, fields{"name": name, "value": value})
}
