// Package subset compares decoded JSON with a part of it.
package subset

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Absent is what a key has that is not there.
type Absent struct{}

// A Difference is a place where a value lacks what is wanted.
type Difference struct {
	Path      string
	Want, Got any
}

// First gives the first difference, or nil. An object may have more keys than are wanted, and a list no more items.
// Where want is no object with keys and no list, fits may accept a value that is not equal to it.
func First(path string, want, got any, fits func(want, got any) bool) *Difference {
	keys, _ := want.(map[string]any)
	wanted, wantsList := want.([]any)
	if object, is := got.(map[string]any); is && len(keys) > 0 {
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			value, present := object[key]
			if !present {
				value = Absent{}
			}
			if difference := First(path+"."+key, keys[key], value, fits); difference != nil {
				return difference
			}
		}
	} else if items, is := got.([]any); is && wantsList && len(items) == len(wanted) {
		for i := range wanted {
			if difference := First(fmt.Sprintf("%s[%d]", path, i), wanted[i], items[i], fits); difference != nil {
				return difference
			}
		}
	} else if !reflect.DeepEqual(want, got) && (wantsList || len(keys) > 0 || !fits(want, got)) {
		return &Difference{path, want, got}
	}
	return nil
}
