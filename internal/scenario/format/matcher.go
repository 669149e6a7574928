package format

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errNoMatcher = errors.New("want a text, or one of contains, matches, not, all, any, json, judge and command")

// A Matcher is what a text must be like.
type Matcher struct {
	// How is its key, or "" for an exact text.
	How, Text string
	Pattern   *regexp.Regexp
	Parts     []*Matcher
	Command   []string
	// Value is the subset of json.
	Value any
	// Written is its keys and values. Inside args they stand for themselves where the real value has that key.
	Written map[string]any
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (m *Matcher) UnmarshalYAML(node *yaml.Node) (err error) {
	if m.Text = node.Value; node.Kind == yaml.ScalarNode {
		return nil
	} else if node.Kind != yaml.MappingNode || len(node.Content) != 2 {
		return fmt.Errorf("line %d: %w", node.Line, errNoMatcher)
	}
	value := node.Content[1]
	m.How, m.Text = node.Content[0].Value, value.Value
	switch isText, isList := value.Kind == yaml.ScalarNode, value.Kind == yaml.SequenceNode && len(value.Content) > 0; {
	case isText && slices.Contains([]string{"contains", "matches", "judge"}, m.How):
		if m.Text == "" {
			err = errors.New("it is empty, so it holds for any text")
		} else if m.How == "matches" && strings.Contains(m.Text, "\b") {
			err = errors.New(`inside double quotes, YAML reads \b as a backspace; use single ones`)
		}
		if err == nil && m.How == "matches" {
			m.Pattern, err = regexp.Compile(m.Text)
		}
		if err != nil {
			err = fmt.Errorf("line %d: %s: %w", node.Line, m.How, err)
		}
	case m.How == "not":
		m.Parts = []*Matcher{{}}
		err = m.Parts[0].UnmarshalYAML(value)
	case isList && (m.How == "all" || m.How == "any"):
		for _, item := range value.Content {
			m.Parts = append(m.Parts, &Matcher{})
			err = errors.Join(err, m.Parts[len(m.Parts)-1].UnmarshalYAML(item))
		}
	case m.How == "json":
		m.Value, err = reading{matchers: true}.value(value)
	case isList && m.How == "command" && value.Decode(&m.Command) == nil:
	default:
		err = fmt.Errorf("line %d: %w", node.Line, errNoMatcher)
	}
	return err
}

// orMatcher gives the matcher that an object spells, or else the object.
func orMatcher(node *yaml.Node, object map[string]any) (any, error) {
	m := &Matcher{Written: object}
	err := m.UnmarshalYAML(node)
	if errors.Is(err, errNoMatcher) {
		return object, nil
	}
	return m, err
}

// MarshalYAML writes an exact text, which is all that the suite itself writes.
func (m *Matcher) MarshalYAML() (any, error) { return m.Text, nil }

// MarshalJSON gives a matcher inside args as it was written.
func (m *Matcher) MarshalJSON() ([]byte, error) { return []byte(JSON(m.Written)), nil }

// IsPositive is true for a matcher that says outright what a text has.
func (m *Matcher) IsPositive() bool {
	return m != nil && (m.How == "" || m.How == "contains" || m.How == "matches")
}

func (m *Matcher) String() string {
	var parts []string
	for _, part := range m.Parts {
		parts = append(parts, part.String())
	}
	switch m.How {
	case "":
		return fmt.Sprintf("%q", m.Text)
	case "not":
		return "no " + parts[0]
	case "all", "any":
		return m.How + " of (" + strings.Join(parts, "; ") + ")"
	case "json":
		return "JSON with " + JSON(m.Value)
	case "judge":
		return fmt.Sprintf("text of which the judge finds %q", m.Text)
	case "command":
		return fmt.Sprintf("text that %q accepts", m.Command)
	}
	return fmt.Sprintf("text that %s %q", m.How, m.Text)
}
