package mistakes

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// A Schema is a JSON Schema. Its patternErrorMessage says what a value should look like, here as in an editor.
type Schema struct {
	document map[string]any
	compiled *jsonschema.Schema
}

// A Mistake is what is wrong at a path of keys and list indexes.
type Mistake struct {
	Path []any
	Text string

	unknownKey bool
}

var plainWords = strings.NewReplacer("object", "keys and values", "array", "a list", "string", "a text", "null", "nothing", "boolean", "true or false", "integer", "a whole number")

// Compile reads a schema that refers to no other.
func Compile(document map[string]any) (Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource("urn:schema", document); err != nil {
		return Schema{}, err
	}
	compiled, err := compiler.Compile("urn:schema")
	return Schema{document, compiled}, err
}

// Check lists the first mistakes in a value. An unknown key comes first, since it may be why another is missing.
func (s Schema) Check(value any) []Mistake {
	var unknown, others []Mistake
	var collect func(*jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		if _, ofName := e.ErrorKind.(*kind.PropertyNames); e.Causes != nil && !ofName {
			for _, cause := range e.Causes {
				collect(cause)
			}
		} else if len(unknown) >= Most {
			return
		} else if mistake := s.describe(e); mistake.unknownKey {
			unknown = append(unknown, mistake)
		} else if len(others) < Most {
			others = append(others, mistake)
		}
	}
	if invalid, is := s.compiled.Validate(value).(*jsonschema.ValidationError); is { //nolint:errorlint // it is never wrapped
		collect(invalid)
	}
	all := append(unknown, others...) //nolint:gocritic // both end here
	return all[:min(len(all), Most)]
}

func (s Schema) describe(e *jsonschema.ValidationError) Mistake {
	var path []any
	for _, word := range e.InstanceLocation {
		if index, err := strconv.Atoi(word); err == nil {
			path = append(path, index)
		} else {
			path = append(path, word)
		}
	}
	rule := s.document
	_, pointer, _ := strings.Cut(e.SchemaURL, "#/")
	for key := range strings.FieldsFuncSeq(pointer, func(c rune) bool { return c == '/' }) {
		rule, _ = rule[key].(map[string]any)
	}
	properties, _ := rule["properties"].(map[string]any)
	keys := slices.Sorted(maps.Keys(properties))
	problem, worded := rule["patternErrorMessage"].(string)
	switch mistake := e.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		key := slices.Min(mistake.Properties)
		return Mistake{append(path, key), fmt.Sprintf("unknown key %q%s", key, Among(key, keys)), true}
	case *kind.PropertyNames:
		return Mistake{Path: append(path, mistake.Property), Text: fmt.Sprintf("%q: %s", mistake.Property, problem)}
	case *kind.MinProperties, *kind.MaxProperties:
		if problem = "want exactly one of " + strings.Join(keys, ", "); keys == nil {
			problem = "it must not be empty"
		}
	case *kind.MinItems, *kind.MinLength:
		problem = "it must not be empty"
	case *kind.Required:
		problem = "it lacks the key " + strings.Join(mistake.Missing, " and ")
	case *kind.Type:
		if !worded {
			problem = plainWords.Replace("want " + strings.Join(mistake.Want, " or ") + ", and not " + mistake.Got)
		}
	default:
		if !worded {
			problem = e.BasicOutput().Error.String()
		}
	}
	if len(path) > 0 {
		problem = strings.Join(e.InstanceLocation[max(0, len(path)-2):], ".") + ": " + problem
	}
	return Mistake{Path: path, Text: problem}
}
