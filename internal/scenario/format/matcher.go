package format

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var errNoMatcher = errors.New("want a text, or one of contains, matches, not, all, any, json, some, every, judge and command, " +
	"or numbers under gt, gte, lt and lte")

// valueMatchers take any JSON value.
var valueMatchers = []string{"json", "some", "every"}

// A Matcher is what a text must be like.
type Matcher struct {
	// How is its key, or "" for an exact text.
	How, Text string
	Pattern   *regexp.Regexp
	Parts     []*Matcher
	Command   []string
	// Value is the subset of json, or that of an item for some and every.
	Value any
	// Written is its keys and values. Inside args they stand for themselves where the real value has that key.
	Written map[string]any
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (m *Matcher) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		m.Text = node.Value
		return nil
	}
	noMatcher := fmt.Errorf("line %d: %w", node.Line, errNoMatcher)
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 || node.Tag == dataTag {
		return noMatcher
	}
	if len(node.Content) > 2 {
		return m.readRange(node, noMatcher)
	}
	m.How = node.Content[0].Value
	value := node.Content[1]
	isList := value.Kind == yaml.SequenceNode && len(value.Content) > 0 && value.Tag != dataTag
	switch m.How {
	case "contains", "matches", "judge":
		if value.Kind != yaml.ScalarNode {
			return noMatcher
		}
		if err := m.readText(value.Value); err != nil {
			return fmt.Errorf("line %d: %s: %w", node.Line, m.How, err)
		}
		return nil
	case "not":
		return m.readParts(value)
	case "all", "any":
		if isList {
			return m.readParts(value.Content...)
		}
	case "json", "some", "every":
		return m.readValue(value)
	case "gt", "gte", "lt", "lte":
		return m.readBound(value, noMatcher)
	case "command":
		if isList && value.Decode(&m.Command) == nil {
			return nil
		}
	}
	return noMatcher
}

func (m *Matcher) readText(text string) (err error) {
	m.Text = text
	if text == "" {
		return errors.New("it is empty, so it holds for any text")
	}
	if m.How != "matches" {
		return nil
	}
	if strings.Contains(text, "\b") {
		return errors.New(`inside double quotes, YAML reads \b as a backspace; use single ones`)
	}
	m.Pattern, err = regexp.Compile(text)
	return err
}

func (m *Matcher) readValue(node *yaml.Node) (err error) {
	if value, isRead := m.Written[m.How]; isRead { // or each level of nested ones would double the work
		m.Value = value
		return nil
	}
	m.Value, err = reading{matchers: true}.value(node)
	return err
}

// readBound takes a number, or the placeholder of a saved one.
func (m *Matcher) readBound(node *yaml.Node, noMatcher error) error {
	if node.Kind != yaml.ScalarNode {
		return noMatcher
	}
	value, err := reading{}.value(node)
	if err != nil {
		return err
	}
	m.Text = AsText(value)
	if _, isNumber := Number(m.Text); !isNumber && !reference.MatchString(m.Text) {
		return noMatcher
	}
	return nil
}

// readRange takes several bounds as all of them.
func (m *Matcher) readRange(node *yaml.Node, noMatcher error) error {
	var parts []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		if bounds[pair[0].Value] == "" {
			return noMatcher
		}
		parts = append(parts, &yaml.Node{Kind: yaml.MappingNode, Content: pair, Line: node.Line})
	}
	m.How = "all"
	return m.readParts(parts...)
}

func (m *Matcher) readParts(nodes ...*yaml.Node) (problems error) {
	for _, node := range nodes {
		part := &Matcher{}
		problems = errors.Join(problems, part.UnmarshalYAML(node))
		m.Parts = append(m.Parts, part)
	}
	return problems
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
	case "some", "every":
		return "a list with " + m.How + " item like " + JSON(m.Value)
	case "gt", "gte", "lt", "lte":
		return "a number " + bounds[m.How] + " " + m.Text
	case "judge":
		return fmt.Sprintf("text of which the judge finds %q", m.Text)
	case "command":
		return fmt.Sprintf("text that %q accepts", m.Command)
	}
	return fmt.Sprintf("text that %s %q", m.How, m.Text)
}
