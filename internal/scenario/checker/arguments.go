package checker

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

const couldNeverFail = ", so this could never fail"

// whyNoneTakes says why none of these tools can be called with the forbidden arguments, or gives "".
func whyNoneTakes(tools []Tool, args fields) string {
	why := ""
	for _, tool := range tools {
		why = schemaOf(tool.Schema).whyNotKeys("", args)
		if why == "" {
			break
		}
	}
	return why
}

// whyNot says why the argument at a place, such as payment.account, is never like a forbidden value, or gives "".
func (s schema) whyNot(place string, want any) string {
	if s.loose || len(s.declared) == 0 {
		return ""
	}
	if m, isMatcher := want.(*format.Matcher); isMatcher {
		return s.whyNotMatcher(place, m)
	}
	if !slices.ContainsFunc(s.branches(nil), func(branch *jsonschema.Schema) bool { return mayTake(branch, want) }) {
		if _, isList := want.([]any); !isList && s.types()["array"] { // it then stands for any item
			return s.item(0).whyNotItem(place, want)
		}
		return s.cannotTake(place, want)
	}
	switch want := want.(type) {
	case fields:
		return s.whyNotKeys(place+".", want)
	case []any:
		for _, item := range want {
			if why := s.item(0).whyNot(place, item); why != "" && !s.isTuple() {
				return why
			}
		}
	}
	return ""
}

// whyNotMatcher looks at what some asks of an item, and at a bound on what is never a number. An object may have those very keys.
func (s schema) whyNotMatcher(place string, m *format.Matcher) string {
	switch types := s.types(); {
	case types["object"]:
	case m.How == "some" && types["array"] && !s.isTuple():
		return s.item(0).whyNot(place, m.Value)
	case m.IsBound() && types["boolean"] && !types["number"] && !types["string"] && !types["array"]:
		return fmt.Sprintf("takes no number as %q%s", place, couldNeverFail)
	}
	return ""
}

// whyNotItem looks no further than one list deep, since a list's schema may be its own items'.
func (s schema) whyNotItem(place string, want any) string {
	if s.types()["array"] {
		return ""
	}
	return s.whyNot(place, want)
}

func (s schema) cannotTake(place string, want any) string {
	var choices []any
	for _, branch := range s.branches(nil) {
		choices = append(choices, choicesOf(branch)...)
	}
	advice := "is a matcher misspelt?"
	if choices != nil {
		advice = "it takes one of " + format.JSON(choices)
	}
	return fmt.Sprintf("cannot take %s as %q%s; %s", format.JSON(want), place, couldNeverFail, advice)
}

func (s schema) whyNotKeys(prefix string, want fields) string {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		property := s.property(key, nil)
		if len(property.declared) == 0 && !s.takesAnyKey() {
			return fmt.Sprintf("takes no argument %q%s%s", prefix+key, couldNeverFail, mistakes.Among(key, s.keys()))
		}
		if why := property.whyNot(prefix+key, want[key]); why != "" {
			return why
		}
	}
	return ""
}

// mayTake looks at a branch's type and choices alone. A branch that only leads to others leaves the answer to them.
func mayTake(branch *jsonschema.Schema, want any) bool {
	types := typesOf(branch)
	if len(types) == 0 {
		return len(leadsTo(branch, nil)) == 0
	}
	kind := typeOf(want)
	if kind == "object" || kind == "array" {
		return types[kind]
	}
	spelt := types.spell(want)
	if choices := choicesOf(branch); choices != nil {
		return slices.ContainsFunc(choices, func(choice any) bool { return types.spell(choice) == spelt })
	}
	isConverted := !strings.HasPrefix(spelt, `"`)
	return kind != "string" || types["string"] || isConverted
}

// takesAnyKey is false where the schema lists an object's keys, even if it does not forbid others, since tools then drop them.
func (s schema) takesAnyKey() bool {
	if len(s.declared) == 0 {
		return true
	}
	for _, branch := range s.branches(nil) {
		listsNone := branch.Properties == nil && branch.PatternProperties == nil && branch.AdditionalProperties == nil
		isLast := len(leadsTo(branch, nil)) == 0
		if branch.AdditionalProperties == true || listsNone && isLast && mayTake(branch, fields{}) {
			return true
		}
	}
	return false
}

func (s schema) keys() []string {
	var keys []string
	for _, branch := range s.branches(nil) {
		keys = slices.AppendSeq(keys, maps.Keys(branch.Properties))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// isTuple is true for a list whose items' types depend on their places.
func (s schema) isTuple() bool {
	return slices.ContainsFunc(s.branches(nil), func(branch *jsonschema.Schema) bool {
		_, inOldDraft := branch.Items.([]*jsonschema.Schema)
		return inOldDraft || branch.PrefixItems != nil
	})
}
