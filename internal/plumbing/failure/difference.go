package failure

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
)

const (
	// Two values are too long to compare by eye if each passes longBytes, or one passes hugeBytes.
	longBytes = 150
	hugeBytes = 2000
	// A long text is shown from lettersBefore its first difference up to lettersAfter it.
	lettersBefore = 30
	lettersAfter  = 60
)

func areLong(a, b string) bool {
	return min(len(a), len(b)) > longBytes || max(len(a), len(b)) > hugeBytes
}

// Difference gives the first place at which two long values differ. It is false for short ones, which read better whole.
func Difference(actual, expected any) (Failure, bool) {
	if !areLong(show(actual), show(expected)) {
		return Failure{}, false
	}
	got, want := asTree(actual), asTree(expected)
	if reflect.DeepEqual(got, want) { // they differ in a secret, or in what JSON leaves out
		return Failure{}, false
	}
	f := firstDifference(got, want)
	f.Narrowed = true
	return f, true
}

// asTree gives a value as decoded JSON. It is redacted now, since a cut could leave half a secret, or part one from its key.
func asTree(value any) (tree any) {
	if raw, isBytes := value.([]byte); isBytes {
		value = string(raw)
	}
	text, _ := json.Marshal(value) // what does not marshal is nil
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&tree)
	return redact.Tree(tree)
}

func firstDifference(got, want any) Failure {
	switch want := want.(type) {
	case map[string]any:
		if got, isObject := got.(map[string]any); isObject {
			return firstDifferentKey(got, want)
		}
	case []any:
		if got, isList := got.([]any); isList {
			i := sharedStart(got, want, reflect.DeepEqual)
			return firstDifference(itemAt(got, i), itemAt(want, i)).atItem(i, len(got), len(want))
		}
	case string:
		if got, isText := got.(string); isText && areLong(got, want) {
			i := sharedStart([]rune(got), []rune(want), func(a, b rune) bool { return a == b })
			return Failure{Expected: excerpt(want, i), Observed: excerpt(got, i)}
		}
	}
	return Failure{Expected: showTree(want), Observed: showTree(got)}
}

func firstDifferentKey(got, want map[string]any) Failure {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(got)), maps.Keys(want))
	slices.Sort(keys)
	for _, key := range keys {
		if !reflect.DeepEqual(valueAt(got, key), valueAt(want, key)) {
			return firstDifference(valueAt(got, key), valueAt(want, key)).inside(key)
		}
	}
	return Failure{}
}

// sharedStart counts the items with which both lists begin.
func sharedStart[T any](a, b []T, same func(T, T) bool) (count int) {
	for count < min(len(a), len(b)) && same(a[count], b[count]) {
		count++
	}
	return count
}

func itemAt(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return subset.Absent{}
}

func valueAt(object map[string]any, key string) any {
	if value, present := object[key]; present {
		return value
	}
	return subset.Absent{}
}

func excerpt(text string, around int) string {
	letters := []rune(text)
	from, to := max(0, around-lettersBefore), min(len(letters), around+lettersAfter)
	return fmt.Sprintf("%d characters, with %q from character %d on", len(letters), string(letters[from:to]), from)
}

func showTree(value any) string {
	switch value.(type) {
	case map[string]any, []any, nil:
		text, _ := json.Marshal(value) // it came from JSON
		return string(text)
	}
	return show(value)
}

// inside says that a failure is about a field or an item of something larger.
func (f Failure) inside(step string) Failure {
	switch {
	case f.Object == "" || strings.HasPrefix(f.Object, "["):
		f.Object = step + f.Object
	case strings.HasPrefix(f.Object, "the "): // words, and no path
		f.Object += " of " + step
	default:
		f.Object = step + "." + f.Object
	}
	return f
}

func (f Failure) atItem(i, has, wanted int) Failure {
	if has != wanted {
		f.Observed += fmt.Sprintf(", in a list of %d", has)
		f.Expected += fmt.Sprintf(", in a list of %d", wanted)
	}
	return f.inside(fmt.Sprintf("[%d]", i))
}
