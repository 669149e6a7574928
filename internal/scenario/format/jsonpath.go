package format

import (
	"fmt"
	"strings"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
	"go.yaml.in/yaml/v3"
)

const maxPathBytes = 1000

// A JSONPath selects values, as RFC 9535 describes.
type JSONPath struct {
	written string
	parsed  *jsonpath.Path
}

func parsePath(written string) (JSONPath, error) {
	if len(written) > maxPathBytes {
		return JSONPath{}, fmt.Errorf("a JSONPath may have %d characters", maxPathBytes)
	}
	parsed, err := jsonpath.Parse(written)
	if err != nil {
		return JSONPath{}, fmt.Errorf("%s is no JSONPath like $.items[0].id or $['order-id']: %s", written, strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	return JSONPath{written, parsed}, nil
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (p *JSONPath) UnmarshalYAML(node *yaml.Node) (err error) {
	if *p, err = parsePath(node.Value); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

func (p JSONPath) String() string { return p.written }

// In selects from a text. One that is no JSON is a single string, which $ selects.
func (p JSONPath) In(text string) (any, error) {
	value, isJSON := ParseJSON(text)
	if !isJSON {
		value = text
	}
	return p.from(value)
}

// from gives a list if the path asks for several values, however many it finds. Any other path must find exactly one.
func (p JSONPath) from(value any) (any, error) {
	found := p.parsed.Select(value)
	switch {
	case len(found) == 0:
		return nil, fmt.Errorf("%s selects nothing", p)
	case p.asksForSeveral():
		return []any(found), nil
	case len(found) > 1:
		return nil, fmt.Errorf("%s selects %d values, and not one", p, len(found))
	}
	return found[0], nil
}

func (p JSONPath) asksForSeveral() bool {
	for _, segment := range p.parsed.Query().Segments() {
		for i, selector := range segment.Selectors() {
			_, isWildcard := selector.(spec.WildcardSelector)
			_, isSlice := selector.(spec.SliceSelector)
			if isWildcard || isSlice || i > 0 {
				return true
			}
		}
	}
	return false
}

// keys gives the names and indexes of a path that has nothing else.
func (p JSONPath) keys() (keys []any, isPlain bool) {
	if p.parsed.Query().Singular() == nil {
		return nil, false
	}
	for _, segment := range p.parsed.Query().Segments() {
		switch selector := segment.Selectors()[0].(type) {
		case spec.Name:
			keys = append(keys, string(selector))
		case spec.Index:
			keys = append(keys, int(selector))
		}
	}
	return keys, true
}
