package format

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/mistakes"
)

// The limits of a scenario once its anchors and its tables are written out.
const (
	maxValues = 1_000_000
	maxText   = 64 << 20
	maxDepth  = 100
)

var placeholder = regexp.MustCompile(`\{\{\s*([\w.-]+)\s*\}\}`)

// An expansion copies nodes with their lines. Its first problem ends it.
type expansion struct {
	values, text int
	// row has the values of the table's row that is being filled in.
	row map[string]*yaml.Node
	// later are the names that get their values only as the case runs.
	later   []string
	problem error
}

func (e *expansion) refuse(at *yaml.Node, format string, args ...any) {
	e.problem = cmp.Or(e.problem, fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, args...)))
}

// expand writes out a scenario's anchors, merges and tables.
func expand(root *yaml.Node) (*yaml.Node, error) {
	e := &expansion{}
	root = e.copy(root, 0)
	if cases := child(root, "cases"); cases != nil && cases.Kind == yaml.SequenceNode {
		var all []*yaml.Node
		for _, written := range cases.Content {
			all = append(all, e.rows(written)...)
		}
		cases.Content = all
	}
	return root, e.problem
}

func child(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func (e *expansion) copy(node *yaml.Node, depth int) *yaml.Node {
	e.values++
	e.text += len(node.Value)
	if e.values > maxValues || e.text > maxText || depth > maxDepth {
		const problem = "with its anchors and tables written out, the scenario passes the limit of %d values, %d MiB or %d levels"
		e.refuse(node, problem, maxValues, maxText>>20, maxDepth)
	}
	if e.problem != nil {
		return &yaml.Node{}
	}
	if node.Kind == yaml.AliasNode {
		return e.copy(node.Alias, depth+1)
	}
	twin := *node
	twin.Anchor = ""
	twin.Content = nil
	switch {
	case node.Kind == yaml.MappingNode:
		twin.Content = e.pairs(node, depth)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			twin.Content = append(twin.Content, e.copy(item, depth+1))
		}
	case e.row != nil:
		return e.fill(&twin)
	}
	return &twin
}

// pairs copies a mapping's keys and values. Its own win over those that << merges in.
func (e *expansion) pairs(mapping *yaml.Node, depth int) (own []*yaml.Node) {
	var merged []*yaml.Node
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Kind == yaml.MappingNode || pair[0].Kind == yaml.SequenceNode {
			e.refuse(pair[0], `YAML reads {{…}} as keys and values; put it in quotes, as in "{{result}}"`)
		}
		key := e.copy(pair[0], depth+1)
		value := e.copy(pair[1], depth+1)
		isBlank := value.Tag == "!!null" && value.Value == ""
		switch {
		case isBlank && mapping.Style == yaml.FlowStyle:
			e.refuse(key, "the key %q has no value; inside { }, put a text with a comma in quotes", key.Value)
		case isBlank:
			e.refuse(key, "the key %q has no value; give it one, or remove it", key.Value)
		case seen[key.Value]:
			e.refuse(key, "the key %q is there twice", key.Value)
		case key.Tag != "!!merge":
			own = append(own, key, value)
			seen[key.Value] = true
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, other := range merged {
		if other.Kind != yaml.MappingNode {
			e.refuse(other, "<< takes keys and values")
			break
		}
		for pair := range slices.Chunk(other.Content, 2) {
			if !seen[pair[0].Value] {
				own = append(own, pair...)
				seen[pair[0].Value] = true
			}
		}
	}
	return own
}

// rows gives a case for each row of its table, or else the case itself.
func (e *expansion) rows(written *yaml.Node) (cases []*yaml.Node) {
	table := child(written, "each")
	if table == nil || table.Kind != yaml.SequenceNode || len(table.Content) == 0 { // the schema says what is wrong
		return []*yaml.Node{written}
	}
	removeKey(written, "each")
	inEveryRow := append(savedIn(written), resultName)
	for _, row := range table.Content {
		e.later = slices.Concat(inEveryRow, savedIn(row))
		if row.Kind != yaml.MappingNode || slices.ContainsFunc(e.later, func(name string) bool { return child(row, name) != nil }) {
			e.refuse(row, "a row of each has keys and values, and none is named %s", strings.Join(e.later, " or "))
			break
		}
		cases = append(cases, e.caseFor(row, written))
	}
	return cases
}

// caseFor fills in one row. A name with no placeholder gets the row's values, so that each case has its own.
func (e *expansion) caseFor(row, written *yaml.Node) *yaml.Node {
	e.row = map[string]*yaml.Node{}
	defer func() { e.row = nil }()
	var words []string
	for pair := range slices.Chunk(row.Content, 2) {
		e.row[pair[0].Value] = pair[1]
		words = append(words, pair[0].Value+": "+e.asText(pair[1]))
	}
	filled := e.copy(written, 0)
	name := child(filled, "name")
	writtenName := child(written, "name")
	if name != nil && writtenName != nil && !placeholder.MatchString(writtenName.Value) {
		name.Value += " (" + strings.Join(words, ", ") + ")"
		name.Tag = "!!str"
	}
	return filled
}

// fill replaces a text's placeholders. One that stands alone keeps its value's type.
func (e *expansion) fill(text *yaml.Node) *yaml.Node {
	row := e.row
	found := placeholder.FindStringSubmatch(text.Value)
	if found != nil && found[0] == text.Value && row[found[1]] != nil {
		e.row = nil // a row's own text stays text
		defer func() { e.row = row }()
		return e.copy(row[found[1]], 0)
	}
	text.Value = placeholder.ReplaceAllStringFunc(text.Value, func(written string) string {
		name := placeholder.FindStringSubmatch(written)[1]
		value, inRow := row[name]
		if first, _ := partsOf(written); !inRow && !slices.Contains(e.later, first) {
			e.refuse(text, "a row of each has no key %q%s", name, mistakes.Among(name, sortedKeys(row)))
		}
		if !inRow || e.text > maxText {
			return written
		}
		filling := e.asText(value)
		e.text += len(filling)
		return filling
	})
	return text
}

func (e *expansion) asText(node *yaml.Node) string {
	var text Body
	e.problem = cmp.Or(e.problem, text.UnmarshalYAML(node))
	return string(text)
}
