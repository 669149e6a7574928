package scenario

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

type object = *unstructured.Unstructured

func keyOf(o object) string { return cluster.Key(o.GetKind(), o.GetName()) }

func field(o object, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Object, path...)
	return value
}

func text(o object, path ...string) string {
	value, _ := field(o, path...).(string)
	return value
}

func texts(o object, path ...string) []string {
	values, _, _ := unstructured.NestedStringSlice(o.Object, path...)
	return values
}

func isExposed(agent object) bool { return field(agent, "spec", "agentNetwork", "expose") != false }

func goalOf(agent object) string {
	if field(agent, "spec", "config", "autonomous", "enabled") == false {
		return ""
	}
	return text(agent, "spec", "config", "autonomous", "goal")
}

func isClusterScoped(o object) bool {
	return openapi.IsCertainlyClusterScoped(kyaml.TypeMeta{APIVersion: o.GetAPIVersion(), Kind: o.GetKind()}) ||
		strings.HasPrefix(o.GetKind(), "Cluster") && o.GetKind() != "Cluster" || o.GetKind() == "GatewayClass"
}

func (s *Scenario) find(kind, name string) object {
	if i := slices.IndexFunc(s.objects, func(o object) bool { return o.GetKind() == kind && o.GetName() == name }); i >= 0 {
		return s.objects[i]
	}
	return nil
}

func (s *Scenario) all(kind string) []object {
	return slices.DeleteFunc(slices.Clone(s.objects), func(o object) bool { return o.GetKind() != kind })
}

func (s *Scenario) names(kind string) (names []string) {
	for _, o := range s.all(kind) {
		names = append(names, o.GetName())
	}
	return names
}

// readObjects reads a file, a folder or a kustomization. It drops Namespace objects.
func readObjects(path string) (objects []object, err error) {
	if slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) {
		path = filepath.Dir(path)
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Stat(filepath.Join(path, name)); err == nil {
			built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), path)
			if err != nil {
				return nil, fmt.Errorf("kustomize: %w", err)
			}
			content, err := built.AsYaml()
			if err != nil {
				return nil, err
			}
			return decodeObjects(path, content)
		}
	}
	files, err := filesUnder(path, func(name string) bool {
		return !isScenario(name) && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
	})
	for _, file := range files {
		if err != nil {
			break
		}
		var content []byte
		if content, err = textfile.Read(file, textfile.MaxBytes); err == nil {
			var more []object
			more, err = decodeObjects(file, content)
			objects = append(objects, more...)
		}
	}
	if err == nil && objects == nil {
		err = fmt.Errorf("%s has no Kubernetes object", path)
	}
	return objects, err
}

func decodeObjects(file string, content []byte) (objects []object, err error) {
	if err := yamlfile.Check(file, content); err != nil {
		return nil, err
	}
	documents, err := cluster.Decode(yamlfile.Clean(content))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for i, document := range documents {
		add := func(item runtime.Object) error {
			o := item.(object)
			if o.GetKind() == "" || o.GetName() == "" || o.GetAPIVersion() == "" {
				return fmt.Errorf("%s: document %d lacks apiVersion, kind or metadata.name; list only Kubernetes manifests", file, i+1)
			}
			if o.GetKind() != "Namespace" {
				objects = append(objects, o)
			}
			return nil
		}
		if document.IsList() {
			err = errors.Join(err, document.EachListItem(add))
		} else {
			err = errors.Join(err, add(document))
		}
	}
	return objects, err
}

func (s *Scenario) readManifests() (problems error) {
	refuse := func(problem string, path ...any) {
		problems = errors.Join(problems, fmt.Errorf("%s: %s", s.source.Position(path...), problem))
	}
	var keys, namespaces []string
	seen := map[string]bool{}
	for i, path := range s.Manifests {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(s.source.Name), path)
		}
		objects, err := readObjects(path)
		if err != nil {
			return fmt.Errorf("%s: %w", s.source.Position("manifests", i), err)
		}
		for _, o := range objects {
			key := keyOf(o)
			switch keys = append(keys, key); {
			case slices.ContainsFunc(s.Skip, func(skip string) bool { return strings.EqualFold(skip, key) }):
			case isClusterScoped(o):
				refuse(fmt.Sprintf("%s is cluster-scoped, and a scenario keeps to its own namespace; add skip: [%[1]s]", key), "manifests", i)
			case seen[o.GetNamespace()+"/"+key]:
				refuse(key+" is defined twice", "manifests", i)
			default:
				s.objects, namespaces, seen[o.GetNamespace()+"/"+key] = append(s.objects, o), append(namespaces, o.GetNamespace()), true
			}
		}
	}
	namespaces = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(namespaces))), func(name string) bool { return name == "" })
	if len(namespaces) > 1 {
		refuse(fmt.Sprintf("the manifests are in the namespaces %s, and a scenario has one; skip the objects of the others, or write a scenario for each", strings.Join(namespaces, ", ")), "manifests")
	}
	for _, o := range s.objects {
		o.SetNamespace(append(namespaces, "")[0])
	}
	for i, skip := range s.Skip {
		if !strings.HasPrefix(strings.ToLower(skip), "namespace/") && !slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(skip, key) }) {
			refuse(fmt.Sprintf("the manifests have no %s%s", skip, nearest(skip, keys)), "skip", i)
		}
	}
	servers := s.names(cluster.MCPServer)
	for _, agent := range s.all(cluster.Agent) {
		for _, server := range texts(agent, "spec", "mcpServers") {
			if _, stubbed := s.Stubs[server]; !stubbed && !slices.Contains(servers, server) {
				refuse(fmt.Sprintf("the Agent %s uses the MCPServer %q, which the manifests lack; add its manifest, or stubs: {%[2]s: {}}", agent.GetName(), server), "manifests")
			}
			servers = append(servers, server)
		}
		if store := text(agent, "spec", "config", "memory", "memoryStore"); store != "" && s.find(cluster.MemoryStore, store) == nil {
			refuse(fmt.Sprintf("the Agent %s uses the MemoryStore %q, which the manifests lack; add its manifest", agent.GetName(), store), "manifests")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Stubs)) {
		if !slices.Contains(servers, name) {
			refuse(fmt.Sprintf("the manifests have no MCPServer %q%s", name, nearest(name, servers)), "stubs", name)
		}
	}
	return problems
}
