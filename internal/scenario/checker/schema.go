package checker

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// untypedMark is the $comment of a parameter that declares no type.
const untypedMark = "kaos-acceptance: untyped"

// A schema is what a tool declares about one place in its arguments. The zero value declares nothing.
type schema struct {
	declared []*jsonschema.Schema
	// loose is true for a tool that declares no types, to which 7 and "7" may be the same.
	loose bool
	// unreadable says why the tool's types and defaults are not known.
	unreadable error
}

var untyped = schema{loose: true}

// Untyped gives the schema of a tool with these parameters and defaults but no types, or for nil that of one which takes any.
func Untyped(parameters map[string]any) map[string]any {
	if parameters == nil {
		return nil
	}
	properties := fields{}
	for name, defaultValue := range parameters {
		property := fields{"$comment": untypedMark}
		if defaultValue != nil {
			property["default"] = defaultValue
		}
		properties[name] = property
	}
	return fields{"properties": properties}
}

// compiled has each tool's schema by its JSON, since each call is compared many times.
var compiled sync.Map

// schemaOf reads the JSON Schema of a tool's arguments.
func schemaOf(document fields) schema {
	if document == nil {
		return untyped
	}
	text := format.JSON(document)
	known, isKnown := compiled.Load(text)
	if !isKnown {
		known = compile(text)
		compiled.Store(text, known)
	}
	return known.(schema)
}

// compile takes the newest draft that fits, whichever the schema names.
// The older ones ignore a default beside a $ref, which a tool applies all the same.
func compile(text string) schema {
	const address = "https://tool.invalid/arguments"
	value, _ := format.ParseJSON(text)
	document, _ := value.(fields)
	delete(document, "$schema")

	var firstErr error
	for _, draft := range []*jsonschema.Draft{jsonschema.Draft2020, jsonschema.Draft2019, jsonschema.Draft7, jsonschema.Draft4} {
		compiler := jsonschema.NewCompiler()
		compiler.DefaultDraft(draft)
		compiler.UseLoader(jsonschema.SchemeURLLoader{}) // a tool's $ref must open no file and no connection
		compiler.UseRegexpEngine(lenientPattern)
		if err := compiler.AddResource(address, document); err != nil {
			return schema{unreadable: err}
		}
		root, err := compiler.Compile(address)
		if err == nil {
			return schema{declared: []*jsonschema.Schema{root}}
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return schema{unreadable: firstErr}
}

// lenientPattern lets a pattern that Go lacks, such as a lookahead, match any text. The rest of its schema still counts.
func lenientPattern(pattern string) (jsonschema.Regexp, error) {
	if expression, err := regexp.Compile(pattern); err == nil {
		return expression, nil
	}
	return regexp.MustCompile(""), nil
}

// branches lists the declared schemas and all that they lead to, the outer ones first.
// Given an object, it leaves out the alternatives that are for other objects.
func (s schema) branches(object fields) []*jsonschema.Schema {
	var all []*jsonschema.Schema
	seen := map[*jsonschema.Schema]bool{}
	queue := slices.Clone(s.declared)
	for len(queue) > 0 {
		branch := queue[0]
		queue = queue[1:]
		if !seen[branch] {
			seen[branch] = true
			all = append(all, branch)
			queue = append(queue, leadsTo(branch, object)...)
		}
	}
	return all
}

// leadsTo lists the other schemas that describe the same value as this one.
func leadsTo(branch *jsonschema.Schema, object fields) []*jsonschema.Schema {
	next := []*jsonschema.Schema{branch.Ref, branch.RecursiveRef}
	if branch.DynamicRef != nil {
		next = append(next, branch.DynamicRef.Ref)
	}
	next = slices.Concat(next, branch.AllOf, alternativesFor(object, branch.AnyOf), alternativesFor(object, branch.OneOf))
	switch {
	case branch.If == nil:
	case object == nil:
		next = append(next, branch.Then, branch.Else)
	case branch.If.Validate(object) == nil:
		next = append(next, branch.Then)
	default:
		next = append(next, branch.Else)
	}
	dependent := maps.Clone(branch.DependentSchemas)
	if dependent == nil {
		dependent = map[string]*jsonschema.Schema{}
	}
	for key, dependency := range branch.Dependencies { // as drafts before 2019 spell it
		dependent[key], _ = dependency.(*jsonschema.Schema)
	}
	for _, key := range slices.Sorted(maps.Keys(dependent)) {
		if _, present := object[key]; present || object == nil {
			next = append(next, dependent[key])
		}
	}
	return withoutNil(next)
}

func withoutNil(schemas []*jsonschema.Schema) []*jsonschema.Schema {
	return slices.DeleteFunc(schemas, func(s *jsonschema.Schema) bool { return s == nil })
}

// alternativesFor picks the members of a union that an object may be meant as.
func alternativesFor(object fields, union []*jsonschema.Schema) []*jsonschema.Schema {
	if object == nil {
		return union
	}
	var valid, similar []*jsonschema.Schema
	for _, member := range union {
		if member.Validate(object) == nil {
			valid = append(valid, member)
		} else if hasTagsOf(object, member) {
			similar = append(similar, member)
		}
	}
	if valid != nil {
		return valid
	}
	if similar != nil { // a tool converts "7", which no member's integer accepts
		return similar
	}
	return union
}

// hasTagsOf is true for an object with the keys that a union's member requires, and the constants that tell it from the others.
func hasTagsOf(object fields, member *jsonschema.Schema) bool {
	if member.Ref != nil {
		member = member.Ref
	}
	for _, key := range member.Required {
		if _, present := object[key]; !present {
			return false
		}
	}
	for key, property := range member.Properties {
		value, present := object[key]
		if present && choicesOf(property) != nil && property.Validate(value) != nil {
			return false
		}
	}
	return true
}

// choicesOf lists the only values that a schema allows, or gives nil.
func choicesOf(branch *jsonschema.Schema) []any {
	if branch.Const != nil {
		return []any{*branch.Const}
	}
	if branch.Enum != nil {
		return branch.Enum.Values
	}
	return nil
}

// inner gives the schema of a place inside the value that this one describes.
func (s schema) inner(declared []*jsonschema.Schema) schema {
	declared = withoutNil(declared)
	marked := slices.ContainsFunc(declared, func(branch *jsonschema.Schema) bool { return branch.Comment == untypedMark })
	return schema{declared: declared, loose: s.loose || marked, unreadable: s.unreadable}
}

// property gives the schema of an object's key. The object may be nil.
func (s schema) property(key string, object fields) schema {
	var named, others []*jsonschema.Schema
	for _, branch := range s.branches(object) {
		if property, has := branch.Properties[key]; has {
			named = append(named, property)
		}
		for pattern, property := range branch.PatternProperties {
			if pattern.MatchString(key) {
				named = append(named, property)
			}
		}
		additional, _ := branch.AdditionalProperties.(*jsonschema.Schema)
		others = append(others, additional)
		if rest := branch.UnevaluatedProperties; rest != nil && (rest.Bool == nil || *rest.Bool) {
			others = append(others, rest)
		}
	}
	if named != nil {
		return s.inner(named)
	}
	return s.inner(others)
}

// item gives the schema of a list's item.
func (s schema) item(index int) schema {
	var declared []*jsonschema.Schema
	for _, branch := range s.branches(nil) {
		// Drafts before 2020 have both the first items and the others under "items".
		oldFirst, _ := branch.Items.([]*jsonschema.Schema)
		oldEach, _ := branch.Items.(*jsonschema.Schema)
		oldOthers, _ := branch.AdditionalItems.(*jsonschema.Schema)
		if first := slices.Concat(branch.PrefixItems, oldFirst); index < len(first) {
			declared = append(declared, first[index])
		} else {
			declared = append(declared, cmp.Or(branch.Items2020, oldEach, oldOthers, branch.UnevaluatedItems))
		}
	}
	return s.inner(declared)
}

// at gives the schema of a place inside a value.
func (s schema) at(path subset.Path, value any) schema {
	for _, step := range path {
		switch step := step.(type) {
		case string:
			object, _ := value.(fields)
			s = s.property(step, object)
			value = object[step]
		case int:
			s = s.item(step)
			value = value.([]any)[step]
		}
	}
	return s
}

func (s schema) defaultValue() (value any, has bool) {
	for _, branch := range s.branches(nil) {
		if branch.Default != nil {
			return *branch.Default, true
		}
	}
	return nil, false
}

// types gives those that any branch allows.
func (s schema) types() typeSet {
	if s.loose {
		return typeSet{"number": true, "boolean": true}
	}
	all := typeSet{}
	for _, branch := range s.branches(nil) {
		maps.Copy(all, typesOf(branch))
	}
	return all
}
