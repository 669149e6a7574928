// Package subset compares decoded JSON with a part of it.
// An object may have more keys than are wanted, and a list no more items.
package subset

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Absent is what a key has that is not there.
type Absent struct{}

// A Path has a string for each key, and an int for each index.
type Path []any

// String gives it as JSONPath does.
func (p Path) String() string {
	var text strings.Builder
	text.WriteString("$")
	for _, step := range p {
		if index, isIndex := step.(int); isIndex {
			fmt.Fprintf(&text, "[%d]", index)
		} else {
			fmt.Fprintf(&text, ".%s", step)
		}
	}
	return text.String()
}

// A Leaf is a place where the comparison can go no deeper. The caller decides whether its values fit.
// Want is an object or a list only if it is an empty object, or Got has another shape.
type Leaf struct {
	Path      Path
	Want, Got any
}

// Leaves walks both values together, by sorted keys.
func Leaves(want, got any) iter.Seq[Leaf] {
	return func(yield func(Leaf) bool) { walk(Leaf{Want: want, Got: got}, yield) }
}

func walk(at Leaf, yield func(Leaf) bool) (goOn bool) {
	inner, isBranch := at.inner()
	if !isBranch {
		return yield(at)
	}
	for _, next := range inner {
		if !walk(next, yield) {
			return false
		}
	}
	return true
}

// inner pairs the keys of two objects, or the items of two lists of one length.
func (l Leaf) inner() (pairs []Leaf, isBranch bool) {
	add := func(step, want, got any) {
		pairs = append(pairs, Leaf{Path: slices.Concat(l.Path, Path{step}), Want: want, Got: got})
	}
	switch want := l.Want.(type) {
	case map[string]any:
		object, isObject := l.Got.(map[string]any)
		if !isObject || len(want) == 0 {
			return nil, false
		}
		for _, key := range slices.Sorted(maps.Keys(want)) {
			value, present := object[key]
			if !present {
				value = Absent{}
			}
			add(key, want[key], value)
		}
		return pairs, true
	case []any:
		items, isList := l.Got.([]any)
		if !isList || len(items) != len(want) {
			return nil, false
		}
		for i := range want {
			add(i, want[i], items[i])
		}
		return pairs, true
	}
	return nil, false
}
