package scenario

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"github.com/tidwall/gjson"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
)

// Schema is the format, for editors and for Load.
//
//go:embed schema.json
var Schema []byte

const maxProblems = 20

var compiled = sync.OnceValue(func() *jsonschema.Schema {
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(Schema)) // embedded
	compiler := jsonschema.NewCompiler()
	_ = compiler.AddResource("urn:scenario", document)
	return compiler.MustCompile("urn:scenario")
})

// checkSchema names each mistake with its file and line.
func checkSchema(source yamlfile.Source, content any) error {
	text, err := json.Marshal(content)
	if err != nil {
		return fmt.Errorf("%s: a key or a number has no form in JSON; put it in quotes, and write {{result}} inside quotes too", source.Name)
	}
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(text)) // it was marshalled just now
	invalid, _ := errors.AsType[*jsonschema.ValidationError](compiled().Validate(document))
	var problems []error
	var collect func(*jsonschema.ValidationError)
	collect = func(e *jsonschema.ValidationError) {
		for _, cause := range e.Causes {
			collect(cause)
		}
		if e.Causes == nil && len(problems) < maxProblems {
			problems = append(problems, describe(source, e))
		}
	}
	if invalid != nil {
		collect(invalid)
	}
	// A misspelt key also leaves a required one missing, and is the cause of that.
	slices.SortStableFunc(problems, func(a, b error) int {
		return strings.Count(b.Error(), "unknown key") - strings.Count(a.Error(), "unknown key")
	})
	return errors.Join(problems...)
}

func describe(source yamlfile.Source, e *jsonschema.ValidationError) error {
	var path []any
	for _, word := range e.InstanceLocation {
		if index, err := strconv.Atoi(word); err == nil {
			path = append(path, index)
		} else {
			path = append(path, word)
		}
	}
	_, pointer, _ := strings.Cut(e.SchemaURL, "#")
	var keys []string
	for _, key := range gjson.GetBytes(Schema, strings.ReplaceAll(strings.TrimPrefix(pointer+"/properties/@keys", "/"), "/", ".")).Array() {
		keys = append(keys, key.String())
	}
	subject := cmp.Or(strings.Join(e.InstanceLocation[max(0, len(path)-2):], "."), "the scenario")
	problem := e.BasicOutput().Error.String()
	switch mistake := e.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		key := slices.Min(mistake.Properties)
		return fmt.Errorf("%s: unknown key %q%s", source.Position(append(path, key)...), key, nearest(key, keys))
	case *kind.MinProperties, *kind.MaxProperties:
		problem = "want exactly one of " + strings.Join(keys, ", ")
	case *kind.MinItems, *kind.MinLength:
		problem = "it must not be empty"
	case *kind.Pattern:
		problem = "want Kind/name"
	case *kind.Type:
		problem = strings.NewReplacer("object", "keys and values", "array", "a list", "string", "a text", "null", "nothing").Replace(problem)
	}
	return fmt.Errorf("%s: %s: %s", source.Position(path...), subject, problem)
}

// nearest suggests the choice that is most like a word.
func nearest(word string, choices []string) string {
	const longestCompared = 100
	if len(choices) == 0 {
		return ""
	}
	distance := func(choice string) int {
		return levenshtein.ComputeDistance(strings.ToLower(word[:min(len(word), longestCompared)]), strings.ToLower(choice))
	}
	return fmt.Sprintf("; did you mean %q?", slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) }))
}
