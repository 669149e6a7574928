// Package scenario reads what a team's own agents must do, and turns it into specs.
package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
)

// A Scenario is one file, with the objects of its manifests.
type Scenario struct {
	Name      string
	Manifests []string
	Skip      []string
	Stubs     map[string]map[string]stubTool
	Cases     []testCase

	source  yamlfile.Source
	objects []*unstructured.Unstructured
}

type stubTool struct {
	Returns string `json:"returns"`
	Raises  string `json:"raises"`
}

type testCase struct {
	Name  string
	Turns []turn
}

type turn struct {
	To, User, Task, Iteration string
	Budgets                   map[string]any
	Model                     map[string][]reply
	Expect                    expectation

	// at gives the file and line of a value in the turn.
	at func(path ...any) string
}

type reply struct {
	Say      *string     `yaml:"say,omitempty"`
	Call     calls       `yaml:"call,omitempty"`
	Delegate *delegation `yaml:"delegate,omitempty,flow"`
}

type delegation struct{ To, Task string }

type call struct {
	Tool string         `yaml:"tool"`
	Args map[string]any `yaml:"args,omitempty"`
}

// calls are written as a list, or as one alone.
type calls []call

func (c *calls) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
	}
	return node.Decode((*[]call)(c))
}

func (c calls) MarshalYAML() (any, error) {
	if len(c) == 1 {
		return c[0], nil
	}
	return []call(c), nil
}

type expectation struct {
	Answer       *match
	Steps, Never []step
	Prompts      map[string]*match
	State        string
}

type step struct {
	Agent, Tool, Delegate string
	Args                  map[string]any
	Result, Error         *match
}

// A match is a text, with how it is compared: "" for exactly, contains or matches.
type match struct {
	how, text string
	pattern   *regexp.Regexp
}

func (m *match) UnmarshalYAML(node *yaml.Node) (err error) {
	var keyed map[string]string
	if node.Kind != yaml.MappingNode {
		return node.Decode(&m.text)
	} else if err := node.Decode(&keyed); err != nil {
		return err
	}
	for m.how, m.text = range keyed { // the schema allows one
		if m.how == "matches" {
			m.pattern, err = regexp.Compile(m.text)
		}
	}
	if err != nil {
		return fmt.Errorf("line %d: matches: %w", node.Line, err)
	}
	return nil
}

// holds is true for any text if the match is absent.
func (m *match) holds(text string) bool {
	switch {
	case m == nil:
		return true
	case m.pattern != nil:
		return m.pattern.MatchString(text)
	case m.how == "contains":
		return strings.Contains(text, m.text)
	}
	return text == m.text
}

func (m *match) String() string {
	if m.how == "" {
		return fmt.Sprintf("%q", m.text)
	}
	return fmt.Sprintf("text that %s %q", m.how, m.text)
}

func (s step) String() string {
	text := cmp.Or(s.Agent, "any agent") + " calls " + s.Tool
	if s.Delegate != "" {
		text = cmp.Or(s.Agent, "any agent") + " delegates to " + s.Delegate
	}
	if s.Args != nil {
		args, _ := json.Marshal(s.Args) // the schema has seen it as JSON
		text += " " + string(args)
	}
	if s.Result != nil {
		text += " -> " + s.Result.String()
	}
	if s.Error != nil {
		text += " -> error: " + s.Error.String()
	}
	return text
}
