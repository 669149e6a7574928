package redact

import (
	"net/url"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	number = regexp.MustCompile(`^-?\d+(\.\d+)?(ms|[smh]|[KMG]i?)?$`)
	// label is a word that a person made up, as for a key or a step of a path.
	label = regexp.MustCompile(`^([a-zA-Z][a-z]{0,19}|[A-Z]{1,20})([A-Z][a-z]{2,19}|[._-][a-zA-Z]{1,20}){0,8}[._-]?\d{0,2}$`)
	// identifiers are those of models, hosts and modes.
	identifiers = regexp.MustCompile(`^[\w./:*,-]{1,200}$`)
	assignment  = regexp.MustCompile(`^([\w.-]+)=([^=].*)$`)
	separated   = regexp.MustCompile(`[^\s;]+`)
)

// maxInnerPairs is for the query of a URL that is itself a pair's value. It ends the descent into a=b=c.
const maxInnerPairs = 8

// Setting gives the value of a variable or of a configuration, with only the pieces that are known to be harmless.
func Setting(name, value string) string { return Text(harmlessPieces(name, value)) }

func harmlessPieces(name, value string) string {
	normalName := normal(name)
	switch {
	case value == "" || reference.MatchString(value):
		return value
	case credentialName.MatchString(normalName):
		return Mask
	case isHarmless(normalName, value):
		return value
	case anyURL.FindString(value) == value:
		return harmlessURL(value)
	case pathName.MatchString(normalName) && strings.HasPrefix(value, "/"):
		return harmlessPath(value)
	}
	if root := structureOf(value); root != nil {
		return harmlessStructure(root)
	}
	return harmlessPairs(value)
}

func isHarmless(normalName, value string) bool {
	switch {
	case trivial.MatchString(value), proseName.MatchString(normalName), registered.isName(value):
		return true
	case number.MatchString(value) && quantityName.MatchString(normalName):
		return true
	}
	return harmlessName.MatchString(normalName) && identifiers.MatchString(value) && !longRun.MatchString(value) && !strings.Contains(value, "://")
}

// harmlessURL keeps where an address leads.
func harmlessURL(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") { // then the host may be part of a password
		return Mask
	}
	shown := parsed.Scheme + "://"
	if parsed.User != nil {
		shown += Mask + "@"
	}
	if strings.ContainsAny(parsed.Host, ";=,") { // as in a connection string for JDBC
		return shown + Mask
	}
	shown += longRun.ReplaceAllString(parsed.Host, Mask) + harmlessPath(parsed.Path)
	if parsed.RawQuery != "" {
		pairs := strings.Split(parsed.RawQuery, "&")
		for i, pair := range pairs {
			pairs[i] = harmlessPair(pair)
		}
		shown += "?" + strings.Join(pairs, "&")
	}
	if parsed.Fragment != "" {
		shown += "#" + Mask
	}
	return shown
}

func harmlessPath(path string) string {
	steps := strings.Split(path, "/")
	for i, step := range steps {
		if !trivial.MatchString(step) && !registered.isName(step) && (!label.MatchString(step) || step != strings.ToLower(step)) {
			steps[i] = Mask
		}
	}
	return strings.Join(steps, "/")
}

// harmlessPairs is for a connection string, or the lines of a .env file. It masks any other text as a whole.
func harmlessPairs(text string) string {
	for _, pair := range separated.FindAllString(text, -1) {
		if !assignment.MatchString(pair) {
			return Mask
		}
	}
	return separated.ReplaceAllStringFunc(text, harmlessPair)
}

func harmlessPair(pair string) string {
	found := assignment.FindStringSubmatch(pair)
	if found == nil || !label.MatchString(found[1]) {
		return Mask
	}
	if strings.Count(found[2], "=") > maxInnerPairs {
		return found[1] + "=" + Mask
	}
	return found[1] + "=" + harmlessPieces(found[1], found[2])
}

// harmlessStructure keeps the keys of JSON or YAML, and drops its comments.
func harmlessStructure(root *yaml.Node) string {
	var walk func(name string, node *yaml.Node)
	walk = func(name string, node *yaml.Node) {
		node.HeadComment, node.LineComment, node.FootComment = "", "", ""
		if node.Kind == yaml.ScalarNode {
			if shown := harmlessPieces(name, node.Value); shown != node.Value {
				node.SetString(shown)
			}
		}
		for i, child := range node.Content {
			switch {
			case node.Kind != yaml.MappingNode:
				walk(name, child)
			case i%2 == 1:
				walk(node.Content[i-1].Value, child)
			case label.MatchString(child.Value):
				*child = yaml.Node{Kind: yaml.ScalarNode, Value: child.Value}
			default:
				*child = yaml.Node{Kind: yaml.ScalarNode, Value: Mask}
			}
		}
	}
	walk("", root)
	text, err := yaml.Marshal(root)
	if err != nil {
		return Mask
	}
	return strings.TrimSpace(string(text))
}
