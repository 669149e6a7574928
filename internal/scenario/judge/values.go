package judge

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

type fields = map[string]any

// A schema is a JSON schema, with the branches of its anyOf beside it.
type schema []fields

// untyped is for a tool that declares no types, to which 7 and "7" may be the same.
var untyped = schema{{"type": []any{"number", "boolean"}, "loose": true}}

// Untyped gives the schema of a tool with these parameters and defaults but no types, or for nil that of one which takes any.
func Untyped(parameters map[string]any) map[string]any {
	if parameters == nil {
		return nil
	}
	properties := fields{}
	for name, value := range parameters {
		property := maps.Clone(untyped[0])
		if properties[name] = property; value != nil {
			property["default"] = value
		}
	}
	return fields{"properties": properties}
}

// booleans has what Python's tools take for one.
var booleans = map[string]string{
	"true": "true", "t": "true", "yes": "true", "y": "true", "on": "true", "1": "true",
	"false": "false", "f": "false", "no": "false", "n": "false", "off": "false", "0": "false",
}

func schemaOf(value any) (s schema) {
	if typed, is := value.(fields); is {
		s = schema{typed}
		for _, key := range []string{"anyOf", "oneOf", "allOf"} {
			branches, _ := typed[key].([]any)
			for _, branch := range branches {
				s = append(s, schemaOf(branch)...)
			}
		}
	}
	return s
}

func (s schema) allows(kind string) bool {
	return slices.ContainsFunc(s, func(branch fields) bool {
		kinds, _ := branch["type"].([]any)
		return branch["type"] == kind || slices.Contains(kinds, any(kind))
	})
}

// inside gives the schema of an object's key, or for "" of a list's items.
func (s schema) inside(key string) (inner schema) {
	for _, branch := range s {
		properties, _ := branch["properties"].(fields)
		switch {
		case branch["loose"] == true:
			return untyped
		case properties[key] != nil:
			inner = append(inner, schemaOf(properties[key])...)
		default:
			inner = slices.Concat(inner, schemaOf(branch["items"]), schemaOf(branch["additionalProperties"]))
		}
	}
	return inner
}

// at gives the schema of a place inside a value.
func (s schema) at(path subset.Path) schema {
	for _, step := range path {
		key, _ := step.(string)
		s = s.inside(key)
	}
	return s
}

func (s schema) defaultValue() (value any, has bool) {
	if len(s) == 0 {
		return nil, false
	}
	value, has = s[0]["default"]
	return value, has
}

// takes is false for keys and values, or a text, that a parameter of these types would refuse.
func (s schema) takes(value any) bool {
	if !slices.ContainsFunc(s, func(branch fields) bool { return branch["type"] != nil && branch["loose"] == nil }) {
		return true
	} else if text, is := value.(string); is {
		return s.allows("string") || s.taken(text) != format.JSON(text)
	}
	_, isObject := value.(fields)
	return !isObject || s.allows("object")
}

// taken spells a single value as the tool takes it.
func (s schema) taken(value any) string {
	text, isText := value.(string)
	if isText && s.allows("string") {
		return format.JSON(text)
	} else if word := strings.ToLower(fmt.Sprint(value)); s.allows("boolean") && booleans[word] != "" && (booleans[word] == word || !s.allows("number") && !s.allows("integer")) {
		return booleans[word]
	}
	number, isNumber := value.(json.Number)
	if isNumber && s.allows("string") && !s.allows("integer") && !s.allows("number") {
		return format.JSON(number.String())
	} else if isText && (s.allows("integer") || s.allows("number")) && !strings.ContainsAny(text, "/xXoObB") {
		number = json.Number(strings.TrimSpace(text))
	}
	if exact, is := new(big.Rat).SetString(number.String()); is {
		return exact.RatString()
	}
	return format.JSON(value)
}

// fits finds whether a value has a subset. That holds inside lists too, item by item.
func (c *check) fits(want, got any, s schema) truth {
	result := held
	for leaf := range subset.Leaves(want, got) {
		result = min(result, c.leafFits(leaf.Want, leaf.Got, s.at(leaf.Path)))
		if result == broken {
			break
		}
	}
	return result
}

func (c *check) leafFits(want, got any, s schema) truth {
	if _, absent := got.(subset.Absent); absent {
		value, hasDefault := s.defaultValue()
		if !hasDefault {
			return broken
		}
		return c.fits(want, value, s)
	}
	object, isObject := got.(fields)
	switch wanted := want.(type) {
	case *format.Matcher:
		if _, isItsKey := object[wanted.How]; isItsKey {
			return c.fits(wanted.Written, got, s)
		} else if text, is := got.(string); is {
			return c.holds(wanted, text)
		}
		return c.holds(wanted, format.JSON(got))
	case fields: // with no keys, any object has it
		return truthOf(isObject)
	case []any:
		return broken
	}
	_, wantsText := want.(string)
	if _, isText := got.(string); wantsText && isText && len(s) > 0 && s[0]["loose"] == true {
		return truthOf(want == got)
	}
	return truthOf(s.taken(want) == s.taken(got))
}
