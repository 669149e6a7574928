package cluster

import (
	"maps"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster/kinds"
)

var serviceURL = regexp.MustCompile(`(http://(?:` + strings.ToLower(strings.Join(kinds.Names(), "|")) + `)-)([a-z0-9-]+)(:\d+)`)

// sitePath is where the recorder plays the web for one agent.
var sitePath = regexp.MustCompile(`(-recorder[a-z0-9.-]*:8000/site/)([a-z0-9-]+)()`)

// ifDefined is the kind of a name that may as well belong to something outside the manifest.
const ifDefined = "?"

// walk calls visit for every value in a tree of maps and lists, with its key and that of its parent.
// A list's items have the list's key. visit returns the value to keep.
func walk(value any, parent, key string, visit func(parent, key string, value any) any) any {
	switch typed := value.(type) {
	case map[string]any:
		for childKey, child := range typed {
			typed[childKey] = walk(child, key, childKey, visit)
		}
	case []any:
		for i, item := range typed {
			typed[i] = walk(item, parent, key, visit)
		}
	}
	return visit(parent, key, value)
}

// renameReferences passes every name of another object through rename.
func renameReferences(object *unstructured.Unstructured, rename func(kind, name string) string) {
	kindIn := map[string]string{"secretKeyRef.name": "Secret", "connectionSecretRef.name": "Secret", "configMapKeyRef.name": "ConfigMap", "configMap.name": ifDefined}
	maps.Copy(kindIn, kinds.Named(object.GetKind()).References)
	walk(object.Object["spec"], "", "spec", func(parent, key string, value any) any {
		text, ok := value.(string)
		if !ok {
			return value
		}
		inURLs := func(kind string) string {
			for _, pattern := range []*regexp.Regexp{serviceURL, sitePath} {
				text = pattern.ReplaceAllStringFunc(text, func(url string) string {
					parts := pattern.FindStringSubmatch(url)
					return parts[1] + rename(kind, parts[2]) + parts[3]
				})
			}
			return text
		}
		switch field := parent + "." + key; {
		case kindIn[field] != "":
			return rename(kindIn[field], text)
		case field == "proxyConfig.apiBase", field == "configYaml.fromString":
			return inURLs("")
		case field == "env.value", field == "spec.params", field == "telemetry.endpoint":
			return inURLs(ifDefined)
		}
		return value
	})
}

// RegisterSecrets makes sure that no credential in the objects is ever printed. One may take its variables from another.
func RegisterSecrets(objects ...*unstructured.Unstructured) {
	var contents []map[string]any
	for _, object := range objects {
		contents = append(contents, object.Object)
	}
	redact.AddObjects(contents...)
}
