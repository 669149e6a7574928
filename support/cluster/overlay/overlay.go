// Package overlay lays a user's patches over what the suite applies, to satisfy a cluster's policies.
package overlay

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

const formatVersion = 1

// An Overlay is a list of patches, in the order in which they apply.
type Overlay []entry

type entry struct {
	Kinds []string       `yaml:"kinds"`
	Patch map[string]any `yaml:"patch"`
}

// Load reads the file that E2E_OVERLAY names. "" gives an overlay that changes nothing.
func Load(path string) (Overlay, error) {
	if path == "" {
		return nil, nil
	}
	file := struct {
		Version  int     `yaml:"version"`
		Overlays Overlay `yaml:"overlays"`
	}{Version: formatVersion}
	source, err := yamlfile.Read(path, &file)
	if err == nil && file.Version != formatVersion {
		err = fmt.Errorf("%s has version %d, and this release reads version %d", path, file.Version, formatVersion)
	}
	for i := 0; err == nil && i < len(file.Overlays); i++ {
		if err = file.Overlays[i].check(); err != nil {
			err = fmt.Errorf("%s: %w", source.Position("overlays", i), err)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("E2E_OVERLAY: %w", err)
	}
	return file.Overlays, nil
}

func (e *entry) check() error {
	applied := append(kinds.Names(), "AccessGrant", "Namespace", "Secret", "ConfigMap", "ServiceAccount", "Role", "RoleBinding")
	for i, given := range e.Kinds {
		found := slices.IndexFunc(applied, func(kind string) bool { return strings.EqualFold(kind, given) })
		if found < 0 {
			return fmt.Errorf("the suite applies no %q, only %s; to change a pod, patch spec.podSpec of its KAOS resource", given, strings.Join(applied, ", "))
		}
		e.Kinds[i] = applied[found]
	}
	if len(e.Patch) == 0 {
		return errors.New(`an overlay needs "patch"`)
	}
	text, err := json.Marshal(e.Patch) // and back, for the number types that Kubernetes objects hold
	if err != nil || kubejson.Unmarshal(text, &e.Patch) != nil {
		return errors.New("a patch's keys must be text; put numbers in quotes")
	}
	for _, key := range slices.Sorted(maps.Keys(e.Patch)) {
		if !slices.Contains([]string{"metadata", "spec", "immutable", "imagePullSecrets", "automountServiceAccountToken"}, key) {
			return fmt.Errorf("a patch cannot set %q; it starts with metadata or spec", key)
		}
	}
	metadata, given := e.Patch["metadata"]
	fields, isMap := metadata.(map[string]any)
	if given && !isMap {
		return errors.New("metadata wants labels or annotations")
	}
	for key, value := range fields {
		names, isMap := value.(map[string]any)
		if key != "labels" && key != "annotations" || !isMap {
			return fmt.Errorf("of metadata, a patch may only add labels and annotations, as keys and values; not %q", key)
		}
		for name, text := range names {
			if _, isText := text.(string); !isText || strings.HasPrefix(name, "kaos-acceptance/") {
				return fmt.Errorf("%s.%s must be text in quotes, and not one of the suite's own", key, name)
			}
		}
	}
	return nil
}

// Apply patches an object in place.
func (o Overlay) Apply(object map[string]any) {
	kind, _ := object["kind"].(string)
	for _, e := range o {
		if len(e.Kinds) == 0 || slices.Contains(e.Kinds, kind) {
			merge(object, runtime.DeepCopyJSON(e.Patch))
		}
	}
}

// merge is a JSON merge patch, except that items with a name merge by that name. A plain one
// would replace container.env, and with it what a spec has put there.
func merge(base, patch any) any {
	switch patch := patch.(type) {
	case map[string]any:
		fields, isMap := base.(map[string]any)
		if !isMap {
			fields = map[string]any{}
		}
		for key, value := range patch {
			if fields[key] = merge(fields[key], value); value == nil {
				delete(fields, key)
			}
		}
		return fields
	case []any:
		items, _ := base.([]any)
		if len(patch) == 0 || slices.ContainsFunc(patch, func(item any) bool { return nameOf(item) == "" }) {
			return patch
		}
		for _, item := range patch {
			if i := slices.IndexFunc(items, func(old any) bool { return nameOf(old) == nameOf(item) }); i >= 0 {
				items[i] = merge(items[i], item)
			} else {
				items = append(items, item)
			}
		}
		return items
	}
	return patch
}

func nameOf(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}
