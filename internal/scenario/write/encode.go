package write

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

var (
	// fitsABlock leaves out the texts that the YAML library writes wrongly as one, and those that an editor would change.
	fitsABlock = regexp.MustCompile(`^[^\pC\pZ]([^\pC\pZ]| +[^\pC\pZ]|\n+ *[^\pC\pZ])*\n?$`)
	notALetter = regexp.MustCompile(`[\pC\p{Zl}\p{Zp}]`)

	// onOneLine are the keys whose values are written in braces.
	onOneLine = []string{"call", "delegate", "fail", "args"}
	// naming are the keys whose values name a part of the scenario. With a mask there, the file would not load.
	naming = []string{"name", "to", "as", "agent", "tool", "delegate", "http", "server", "status", "times", "delay", "state", "order"}
	// expecting are the keys whose texts must equal what a run sees.
	expecting = []string{"answer", "result", "error"}
)

// nodeOf lays a value out as a person would.
func nodeOf(value any) (*yaml.Node, error) {
	// The library makes nodes by writing and reading YAML. Only inside braces does every text survive that.
	var braced yaml.Node
	if err := braced.Encode(struct {
		Value any `yaml:",flow"`
	}{value}); err != nil {
		return nil, err
	}
	layOut(braced.Content[1])
	return braced.Content[1], nil
}

func layOut(node *yaml.Node) {
	node.Style = 0
	if node.Tag == "!!str" && strings.Contains(node.Value, "\n") {
		node.Style = yaml.LiteralStyle
	}
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode || i%2 == 0 || !slices.Contains(onOneLine, node.Content[i-1].Value) {
			layOut(child)
		}
	}
}

// encode writes nodes so that they read back the same.
func encode(document *yaml.Node) (string, error) {
	eachNode(document, func(node *yaml.Node) {
		isBlock := node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
		switch {
		case node.Kind != yaml.ScalarNode:
		case isBlock && fitsABlock.MatchString(node.Value):
			node.Style = yaml.LiteralStyle // the library adds blank lines to a folded one
		case isBlock || notALetter.MatchString(node.Value):
			node.Style = yaml.DoubleQuotedStyle
		}
	})
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(document)
	return out.String(), err
}

// eachNode visits them in the order in which they are written.
func eachNode(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, child := range node.Content {
		eachNode(child, visit)
	}
}

// mask takes the secrets out of what was said and sent in a case or in replies. It leaves keys and names.
func mask(node *yaml.Node) {
	for i, child := range node.Content {
		if node.Kind != yaml.MappingNode {
			mask(child)
			continue
		}
		if i%2 == 0 {
			continue
		}
		switch key := node.Content[i-1].Value; {
		case key == "args":
			maskValues(child)
		case child.Kind != yaml.ScalarNode:
			mask(child)
		case slices.Contains(expecting, key):
			maskExpected(child)
		case !slices.Contains(naming, key):
			maskValues(child)
		}
	}
}

func maskValues(node *yaml.Node) {
	eachNode(node, func(node *yaml.Node) {
		if masked := redact.Script(node.Value); masked != node.Value {
			node.SetString(masked)
		}
	})
}

// maskExpected makes a pattern of a text with a secret, since the next run will see the secret and not its mask.
func maskExpected(node *yaml.Node) {
	masked := redact.Script(node.Value)
	if masked == node.Value {
		return
	}
	pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(masked), regexp.QuoteMeta(redact.Mask), ".+") + "$"
	key, value := &yaml.Node{}, &yaml.Node{}
	key.SetString("matches")
	value.SetString(pattern)
	*node = yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: []*yaml.Node{key, value}}
}
