package relocate

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// skippedKeys have values that name something beside the object, or inside it.
var skippedKeys = []string{"metadata", "name", "key", "mountPath", "subPath", "image", "secretName", "claimName", "selector"}

// EachText replaces every text that a pod may come to read, a Secret's too.
// Each comes with a name: that of its variable, the flag before it, or else its key.
func EachText(object *unstructured.Unstructured, change func(name, text string) string) {
	walker{isSecret: object.GetKind() == "Secret", change: change}.walk("", object.Object)
}

type walker struct {
	isSecret bool
	change   func(name, text string) string
}

func (w walker) walk(name string, value any) any {
	switch typed := value.(type) {
	case string:
		return w.change(name, typed)
	case []any:
		w.walkList(name, typed)
	case map[string]any:
		w.walkObject(name, typed)
	}
	return value
}

func (w walker) walkList(key string, items []any) {
	name := key
	for i, item := range items {
		items[i] = w.walk(name, item)
		// A flag names the item after it, and no later one.
		word, _ := item.(string)
		if isFlag(word) || isFlag(name) {
			name = word
		}
	}
}

func isFlag(word string) bool { return strings.HasPrefix(word, "-") }

func (w walker) walkObject(parentKey string, fields map[string]any) {
	isEncoded := parentKey == "binaryData" || parentKey == "data" && w.isSecret
	hasUsersKeys := parentKey == "data" || parentKey == "stringData"
	variable, isVariable := fields["name"].(string)
	for key, child := range fields {
		switch {
		case isEncoded:
			fields[key] = w.changeEncoded(key, child)
		case isVariable && key == "value":
			fields[key] = w.walk(variable, child)
		case hasUsersKeys || !slices.Contains(skippedKeys, key):
			fields[key] = w.walk(key, child)
		}
	}
}

// changeEncoded leaves alone what is not text in base64.
func (w walker) changeEncoded(key string, value any) any {
	encoded, _ := value.(string)
	plain, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || !utf8.Valid(plain) {
		return value
	}
	return base64.StdEncoding.EncodeToString([]byte(w.change(key, string(plain))))
}
