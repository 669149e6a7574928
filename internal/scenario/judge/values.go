package judge

import (
	"encoding/json"
	"math/big"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

type fields = map[string]any

// A schema is a JSON schema, with the branches of its anyOf beside it.
type schema []fields

// untyped is for a tool that declares no types, to which 7 and "7" may be the same.
var untyped = schema{{"type": []any{"number", "boolean"}, "loose": true}}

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
		if branch["loose"] == true {
			return s
		} else if properties[key] != nil {
			inner = append(inner, schemaOf(properties[key])...)
		} else {
			inner = slices.Concat(inner, schemaOf(branch["items"]), schemaOf(branch["additionalProperties"]))
		}
	}
	return inner
}

// taken spells a single value as the tool takes it.
func (s schema) taken(value any) string {
	text, isText := value.(string)
	if isText && s.allows("string") {
		return format.JSON(text)
	} else if isText && s.allows("boolean") && slices.Contains([]string{"true", "false"}, strings.ToLower(text)) {
		return strings.ToLower(text)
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
	object, isObject := got.(fields)
	switch wanted := want.(type) {
	case *format.Matcher:
		if _, isItsKey := object[wanted.How]; isItsKey {
			return c.fits(wanted.Written, got, s)
		} else if text, is := got.(string); is {
			return c.holds(wanted, text)
		}
		return c.holds(wanted, format.JSON(got))
	case fields:
		result := truthOf(isObject)
		for key, item := range wanted {
			value, has := object[key]
			if inner := s.inside(key); !has && len(inner) > 0 {
				value, has = inner[0]["default"]
			}
			if result = min(result, truthOf(has)); result != broken {
				result = min(result, c.fits(item, value, s.inside(key)))
			}
		}
		return result
	case []any:
		items, isList := got.([]any)
		result := truthOf(isList && len(items) == len(wanted))
		for i := 0; result != broken && i < len(items); i++ {
			result = min(result, c.fits(wanted[i], items[i], s.inside("")))
		}
		return result
	}
	return truthOf(s.taken(want) == s.taken(got))
}
