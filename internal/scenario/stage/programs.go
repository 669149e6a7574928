package stage

import (
	"embed"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/pyprogram"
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

// secretFor has a server read its secret from a Secret of its own name, and gives that. Bundle fills it in.
func secretFor(server manifest.Object) manifest.Object {
	source := fields{"secretKeyRef": fields{"name": server.GetName(), "key": recorder.SecretKey}}
	container := server.Containers()[0]
	container["env"] = append(container["env"].([]any), fields{"name": recorder.SecretVariable, "valueFrom": source})
	return newObject("v1", "Secret", server.GetName(), fields{})
}

// module gives one of ours by its name.
func module(name string) pyprogram.Module {
	if name == "recorder" {
		return pyprogram.Module{Name: name, Source: recorder.Source}
	}
	source, _ := sources.ReadFile(name + ".py") // it is embedded
	return pyprogram.Module{Name: name, Source: string(source)}
}

// pythonServer runs a program of ours as an MCPServer, with its configuration in a variable.
func pythonServer(name, variable string, config any, program string, imports ...string) manifest.Object {
	var modules []pyprogram.Module
	for _, imported := range imports {
		modules = append(modules, module(imported))
	}
	container := pyprogram.Container(module(program).Source, modules...)
	container["env"] = []any{fields{"name": variable, "value": pyprogram.Literal(format.JSON(config))}}
	return kaosObject(cluster.MCPServer, name, fields{"runtime": "python-string", "container": container})
}
