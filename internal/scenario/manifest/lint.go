package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

type fields = map[string]any

// A Linter has the schema of each of KAOS's kinds.
type Linter map[string]mistakes.Schema

// Lint finds, with no cluster, most of what an API server would refuse.
func (schemas Linter) Lint(objects []Object) error {
	var problems []error
	for _, o := range objects {
		refuse := func(problem string, path ...any) {
			problems = append(problems, fmt.Errorf("%s: %s: %s", o.Position(path...), o.Key(), problem))
		}
		schema, known := schemas[o.GetKind()]
		switch gvk := o.GroupVersionKind(); {
		case len(problems) >= mistakes.Most:
		case gvk.Group != kinds.Group:
			if typed, err := scheme.Scheme.New(gvk); err == nil {
				if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(o.Object, typed, true); err != nil {
					refuse(err.Error())
				}
			}
		case !known:
			refuse("KAOS has no such kind"+mistakes.Among(o.GetKind(), slices.Collect(maps.Keys(schemas))), "kind")
		case gvk.Version != kinds.Version:
			refuse("its apiVersion must be "+kinds.Group+"/"+kinds.Version, "apiVersion")
		case o.GetKind() == cluster.MCPServer && o.Field("spec", "type") != nil:
			refuse("spec.type and spec.config are fields of KAOS 0.1.3, which later releases refuse; write runtime: python-string, and its tools as params", "spec", "type")
		default:
			bare := o.DeepCopy().Object
			delete(bare, "status")
			for _, mistake := range schema.Check(withoutNulls(bare)) {
				refuse(mistake.Text, mistake.Path...)
			}
		}
	}
	return errors.Join(problems...)
}

// NewLinter reads the CRDs in a folder's folders.
func NewLinter(crds fs.FS) (Linter, error) {
	schemas := Linter{}
	files, err := fs.Glob(crds, "*/*.yaml")
	for i := 0; err == nil && i < len(files); i++ {
		var crd struct {
			Spec struct {
				Names    struct{ Kind string }
				Versions []struct {
					Schema struct{ OpenAPIV3Schema fields }
				}
			}
		}
		text, _ := fs.ReadFile(crds, files[i]) // embedded
		if err = yaml.Unmarshal(text, &crd); err == nil {
			schemas[crd.Spec.Names.Kind], err = mistakes.Compile(strict(crd.Spec.Versions[0].Schema.OpenAPIV3Schema))
		}
	}
	return schemas, err
}

// strict has a schema refuse unknown fields and excuse those with a default, as the API server does.
func strict(schema fields) fields {
	properties, _ := schema["properties"].(fields)
	for _, child := range append(slices.Collect(maps.Values(properties)), schema["items"], schema["additionalProperties"]) {
		if child, is := child.(fields); is {
			strict(child)
		}
	}
	if properties != nil && schema["x-kubernetes-preserve-unknown-fields"] != true {
		schema["additionalProperties"] = false
	}
	if required, has := schema["required"].([]any); has {
		schema["required"] = slices.DeleteFunc(required, func(name any) bool { return properties[name.(string)].(fields)["default"] != nil })
	}
	return schema
}

func withoutNulls(value any) any {
	if items, is := value.([]any); is {
		for _, item := range items {
			withoutNulls(item)
		}
	} else if object, is := value.(fields); is {
		maps.DeleteFunc(object, func(_ string, child any) bool { return withoutNulls(child) == nil })
	}
	return value
}
