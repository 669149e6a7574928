package proxy

import (
	"bytes"
	"compress/zlib"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/pyprogram"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/manifest"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

const (
	// variableBytes stays below the 128 KiB that Linux lets one variable have.
	variableBytes = 100 << 10
	// maxPackedBytes leaves room in an object of Kubernetes, and in the 1 MiB that macOS gives a process's variables.
	maxPackedBytes = 800 << 10
)

//go:embed apis.py entries.py loops.py models.py proxy.py record.py results.py stub.py turn.py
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

// pythonServer runs a program of ours as an MCPServer. The program gets the entries from entries.load.
func pythonServer(name string, entries any, program string, imports ...string) manifest.Object {
	var modules []pyprogram.Module
	for _, imported := range imports {
		modules = append(modules, module(imported))
	}
	var env []any
	for piece := range slices.Chunk(packed(entries), variableBytes) {
		env = append(env, fields{"name": fmt.Sprint("ENTRIES_", len(env)), "value": string(piece)})
	}
	container := pyprogram.Container(module(program).Source, modules...)
	container["env"] = env
	return kaosObject(cluster.MCPServer, name, fields{"runtime": "python-string", "container": container})
}

// proxyServer gives the proxy, which serves these routes of outside APIs.
func proxyServer(config, routes fields) manifest.Object {
	proxy := pythonServer(Name, routes, "proxy", "recorder", "entries", "record", "results", "turn", "apis", "models", "loops")
	container := proxy.Containers()[0]
	container["env"] = append(container["env"].([]any), fields{"name": "PROXY", "value": pyprogram.Literal(format.JSON(config))})
	return proxy
}

// packed gives a value as JSON, compressed and in base64.
func packed(value any) []byte {
	var compressed bytes.Buffer
	writer := zlib.NewWriter(&compressed)
	_, _ = io.WriteString(writer, format.JSON(value)) // into memory
	_ = writer.Close()
	return base64.StdEncoding.AppendEncode(nil, compressed.Bytes())
}

func routesOf(s *format.Scenario) fields {
	routes := fields{}
	for name, api := range s.HTTP {
		routes[name] = api.Routes
	}
	return routes
}

// CheckSizes refuses stubs and outside APIs that no pod could be given.
func CheckSizes(s *format.Scenario) (problems error) {
	check := func(entries any, at ...any) {
		if size := len(packed(entries)); size > maxPackedBytes {
			problems = errors.Join(problems, fmt.Errorf("%s: these entries take %d KiB when compressed, and a pod can be given %d; shorten what they return",
				s.Position(at...), size>>10, maxPackedBytes>>10))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Stubs)) {
		check(s.Stubs[name], "stubs", name)
	}
	check(routesOf(s), "http")
	return problems
}
