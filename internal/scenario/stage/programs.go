package stage

import (
	"embed"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

//go:embed entries.py stage.py stub.py take.py wire.py
var sources embed.FS

type fields = map[string]any

func newObject(apiVersion, kind, name string, content fields) manifest.Object {
	content["apiVersion"], content["kind"], content["metadata"] = apiVersion, kind, fields{"name": name}
	return manifest.Object{Unstructured: &unstructured.Unstructured{Object: content}}
}

func kaosObject(kind, name string, spec fields) manifest.Object {
	return newObject(kinds.Group+"/"+kinds.Version, kind, name, fields{"spec": spec})
}

// literal keeps Kubernetes from expanding $(NAME) in a variable or an argument.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// secretFor has a server read its secret from a Secret of its own name, and gives that. Bundle fills it in.
func secretFor(server manifest.Object) manifest.Object {
	source := fields{"secretKeyRef": fields{"name": server.GetName(), "key": recorder.SecretKey}}
	container := server.Containers()[0]
	container["env"] = append(container["env"].([]any), fields{"name": recorder.SecretVariable, "valueFrom": source})
	return newObject("v1", "Secret", server.GetName(), fields{})
}

// pythonServer runs the last of our modules as an MCPServer, so that it needs no image of ours.
func pythonServer(name, variable string, value any, modules ...string) manifest.Object {
	program := "import sys, types\n"
	for i, module := range modules {
		source, err := sources.ReadFile(module + ".py")
		if err != nil {
			source = []byte(recorder.Source)
		}
		if i == len(modules)-1 {
			program += string(source)
		} else { // a JSON text is a Python text too
			program += fmt.Sprintf("sys.modules[%q] = types.ModuleType(%[1]q)\nexec(%s, vars(sys.modules[%[1]q]))\n", module, format.JSON(string(source)))
		}
	}
	return kaosObject(cluster.MCPServer, name, fields{"runtime": "python-string", "container": fields{
		"command": []any{"python", "-c"}, "args": []any{literal(program)}, "env": []any{fields{"name": variable, "value": literal(format.JSON(value))}},
	}})
}
