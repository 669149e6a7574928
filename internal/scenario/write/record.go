// Package write writes scenarios: a first one for manifests, and one with what real models replied.
package write

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

// place is the index of a key in a mapping's content, or the end.
func place(mapping *yaml.Node, key string) int {
	for k := 0; k < len(mapping.Content); k += 2 {
		if mapping.Content[k].Value == key {
			return k
		}
	}
	return len(mapping.Content)
}

// unfold writes nodes over several lines. A comment after their braces would be lost, so it goes before them.
func unfold(nodes ...*yaml.Node) {
	for _, node := range nodes {
		node.Style, node.HeadComment, node.LineComment = 0, strings.TrimSpace(node.HeadComment+"\n"+node.LineComment), ""
	}
}

// withCases gives the scenario's file with other cases. Comments stay.
func withCases(s *format.Scenario, cases *yaml.Node) (string, error) {
	root := s.Source.Document.Content[0]
	if place(root, "cases") == len(root.Content) {
		return "", fmt.Errorf("%s: its cases come from an anchor; write them under cases", s.File())
	}
	unfold(root, cases)
	root.Content[place(root, "cases")+1] = cases
	return encode(s.Source.Document)
}

// WithReplies gives the scenario's file with the replies of a live run as each turn's model. Tables and anchors in its cases are written out.
func WithReplies(s *format.Scenario, run report.Run) (string, error) {
	recorded := map[string][]string{}
	for _, spec := range run.Specs {
		recorded[spec.Text] = spec.Replies
	}
	cases, _ := s.Source.Find("cases")
	for i, c := range s.Cases {
		for j, replies := range recorded[s.Name+" "+c.Name] {
			var document yaml.Node
			if err := yaml.Unmarshal([]byte(replies), &document); err != nil {
				return "", err
			} else if replies == "" {
				return "", fmt.Errorf("%s: the agents' events do not show all the replies of this turn; record it from manifests", c.Turns[j].At())
			} else if len(document.Content[0].Content) == 0 { // it asks no model
				continue
			}
			turn, _ := s.Source.Find("cases", i, "turns", j)
			turns, _ := s.Source.Find("cases", i, "turns")
			if unfold(cases.Content[i], turns, turn); place(turn, "model") == len(turn.Content) {
				turn.Content = slices.Insert(turn.Content, place(turn, "expect"), &yaml.Node{Kind: yaml.ScalarNode, Value: "model"}, nil)
			}
			turn.Content[place(turn, "model")+1] = document.Content[0]
		}
	}
	return withCases(s, cases)
}

// Replies gives a turn's as WithReplies takes them, with no secret.
func Replies(replies map[string][]format.Reply) string {
	node, err := nodeOf(replies)
	if err != nil {
		return ""
	}
	mask(node)
	text, _ := encode(node) // it was YAML a moment ago
	return text
}
