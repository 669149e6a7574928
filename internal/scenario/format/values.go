package format

import (
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var leadingZero = regexp.MustCompile(`^[-+]?0[0-9_]+$`)

// Args are JSON values, with each number as a json.Number so that it keeps every digit.
type Args map[string]any

// Wanted are Args in which a value may be a *Matcher.
type Wanted map[string]any

// A Body is a text as it was written, or the JSON of keys and values or of a list.
type Body string

// A reading says how nodes become JSON values.
type reading struct {
	// lenient is for the schema, which asks only for a value's type.
	lenient  bool
	matchers bool
}

func (r reading) value(node *yaml.Node) (any, error) {
	r.matchers = r.matchers && node.Tag != dataTag
	switch node.Kind {
	case yaml.MappingNode:
		object, err := r.object(node)
		if err == nil && r.matchers {
			return orMatcher(node, object)
		}
		return object, err
	case yaml.SequenceNode:
		return r.list(node)
	}
	switch node.ShortTag() {
	case "!!null":
		return nil, nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true"), nil
	case "!!int", "!!float":
		return r.number(node)
	}
	return node.Value, nil
}

func (r reading) object(node *yaml.Node) (map[string]any, error) {
	object := map[string]any{}
	for pair := range slices.Chunk(node.Content, 2) {
		value, err := r.value(pair[1])
		if err != nil {
			return nil, err
		}
		object[pair[0].Value] = value
	}
	return object, nil
}

func (r reading) list(node *yaml.Node) ([]any, error) {
	items := []any{}
	for _, child := range node.Content {
		item, err := r.value(child)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, nil
}

// number keeps every digit, and respells what only YAML allows, such as 0x10 and 1_000.
func (r reading) number(node *yaml.Node) (any, error) {
	if leadingZero.MatchString(node.Value) && !r.lenient {
		return nil, fmt.Errorf("line %d: %s begins with a zero; put it in quotes if it is a text, or drop the zero", node.Line, node.Value)
	}
	if json.Valid([]byte(node.Value)) {
		return json.Number(node.Value), nil
	}
	if whole, is := new(big.Int).SetString(node.Value, 0); is {
		return json.Number(whole.String()), nil
	}
	var number float64
	_ = node.Decode(&number) // by its tag, it is one
	if text, err := json.Marshal(number); err == nil {
		return json.Number(text), nil
	}
	if r.lenient {
		return node.Value, nil
	}
	return nil, fmt.Errorf("line %d: JSON has no number %s; put it in quotes", node.Line, node.Value)
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (a *Args) UnmarshalYAML(node *yaml.Node) (err error) {
	*a, err = reading{}.object(node)
	return err
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (w *Wanted) UnmarshalYAML(node *yaml.Node) (err error) {
	*w, err = reading{matchers: true}.object(node)
	return err
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (b *Body) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*b = Body(node.Value)
		return nil
	}
	value, err := reading{}.value(node)
	*b = Body(JSON(value))
	return err
}

// MarshalYAML implements yaml.Marshaler.
func (a Args) MarshalYAML() (any, error) { return nodeOf(map[string]any(a)), nil }

// MarshalYAML implements yaml.Marshaler.
func (w Wanted) MarshalYAML() (any, error) { return Args(w).MarshalYAML() }

func nodeOf(value any) *yaml.Node {
	switch typed := value.(type) {
	case map[string]any:
		node := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range sortedKeys(typed) {
			node.Content = append(node.Content, nodeOf(key), nodeOf(typed[key]))
		}
		return node
	case []any:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range typed {
			node.Content = append(node.Content, nodeOf(item))
		}
		return node
	case string:
		if plainWord.MatchString(typed) {
			return &yaml.Node{Kind: yaml.ScalarNode, Value: typed, Tag: "!!str"}
		}
		return &yaml.Node{Kind: yaml.ScalarNode, Value: typed, Style: yaml.DoubleQuotedStyle}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: JSON(value)}
}

var plainWord = regexp.MustCompile(`^[a-zA-Z_][\w-]*$`)

// JSON writes a value that was read as JSON or YAML. That is YAML too.
func JSON(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(out.String())
}

// AsText gives a text as it is, and any other value as JSON.
func AsText(value any) string {
	if text, is := value.(string); is {
		return text
	}
	return JSON(value)
}

// ParseJSON reads one value, with every digit of its numbers.
func ParseJSON(text string) (value any, valid bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	valid = json.Valid([]byte(text)) && decoder.Decode(&value) == nil
	return value, valid
}
