package checker

import (
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

type fields = map[string]any

// fits finds whether a value has a subset. Lists are compared item by item, but in a negative check one need only have the named items.
func (c *check) fits(want, got any, s schema) truth {
	leaves := subset.Leaves(want, got)
	if c.negated {
		leaves = subset.UpToLists(want, got)
	}
	result := held
	for leaf := range leaves {
		result = min(result, c.leafFits(leaf.Want, leaf.Got, s.at(leaf.Path, got)))
		if result == broken {
			break
		}
	}
	return result
}

func (c *check) leafFits(want, got any, s schema) truth {
	if _, absent := got.(subset.Absent); absent {
		return c.defaultFits(want, s)
	}
	if m, isMatcher := want.(*format.Matcher); isMatcher {
		return c.holdsOfValue(m, got, s)
	}
	if value, is := unpacked(got, s); is {
		return c.fits(want, value, s)
	}
	if object, isObject := want.(fields); isObject && len(object) == 0 { // {} asks whether it is an object
		return truthOf(typeOf(got) == "object")
	}
	if items, isList := got.([]any); isList && c.negated {
		return c.hasItems(want, items, s)
	}
	switch want.(type) {
	case fields, []any: // the value has another shape
		return broken
	}
	return c.isSame(want, got, s)
}

// defaultFits is for an argument that was left out.
func (c *check) defaultFits(want any, s schema) truth {
	if s.unreadable != nil {
		return c.doubtSchema(s)
	}
	value, has := s.defaultValue()
	if !has {
		return broken
	}
	return c.fits(want, value, s)
}

// unpacked reads an object or a list that a model sent as a text, as MCP's Python SDK does.
func unpacked(got any, s schema) (value any, is bool) {
	text, isText := got.(string)
	types := s.types()
	if !isText || types["string"] || !types["object"] && !types["array"] {
		return nil, false
	}
	value, _ = format.ParseJSON(text)
	kind := typeOf(value)
	return value, kind == "object" || kind == "array"
}

func (c *check) isSame(want, got any, s schema) truth {
	if s.loose && typeOf(want) == "string" && typeOf(got) == "string" { // "01" is not "1"
		return truthOf(want == got)
	}
	types := s.types()
	if types.spell(want) == types.spell(got) {
		return held
	}
	if s.unreadable != nil && mayBeConverted(want, got) {
		return c.doubtSchema(s)
	}
	return broken
}

// mayBeConverted is true for two values that are the same to a parameter of some type.
func mayBeConverted(want, got any) bool {
	for _, types := range []typeSet{{"number": true}, {"boolean": true}} {
		if types.spell(want) == types.spell(got) {
			return true
		}
	}
	return false
}

func (c *check) doubtSchema(s schema) truth {
	c.doubt = "the tool's types and defaults are not known, since its schema cannot be read: " + redact.Clip(s.unreadable.Error(), shownBytes)
	return unseen
}

// holdsOfValue applies a matcher that stands inside args or json. In a negative check, a text may be any item of a list.
func (c *check) holdsOfValue(m *format.Matcher, got any, s schema) truth {
	object, _ := got.(fields)
	for key := range m.Written {
		if _, isItsKey := object[key]; isItsKey {
			return c.fits(m.Written, got, s)
		}
	}
	items, _ := got.([]any)
	return c.combine(m, func(plain *format.Matcher) truth {
		if isAboutItems(plain) {
			return c.holdsOfItems(plain, got, s)
		}
		texts := []string{format.AsText(got)}
		if c.negated && plain.IsPositive() {
			for _, item := range items {
				texts = append(texts, format.AsText(item))
			}
		}
		return c.holdsOfAny(plain, texts)
	})
}

// hasItems finds each wanted item in a list, in any order and among any others. A value that is no list stands for one item.
func (c *check) hasItems(want any, items []any, s schema) truth {
	wanted, isList := want.([]any)
	if !isList {
		wanted = []any{want}
	}
	if len(wanted) == 0 { // [] asks whether the list is empty
		return truthOf(len(items) == 0)
	}
	known := map[[2]int]truth{} // or each level of nested lists would double the work
	for _, least := range []truth{held, unseen} {
		fits := func(i, j int) bool {
			pair := [2]int{i, j}
			if _, compared := known[pair]; !compared {
				known[pair] = c.fits(wanted[i], items[j], s.item(j))
			}
			return known[pair] >= least
		}
		if firstUnpaired(len(wanted), len(items), fits) < 0 {
			return least
		}
	}
	return broken
}
