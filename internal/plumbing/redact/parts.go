package redact

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// Neither is parsed as a URL, since people leave a password's @, / and # unescaped.
	urlPassword   = regexp.MustCompile(`://[^/\s:@"']*:([^\s"',]+)@`)
	mysqlPassword = regexp.MustCompile(`^[\w.-]+:(\S+)@(?:tcp|unix)\(`)
	portAndPath   = regexp.MustCompile(`^\d+/`)
	anyURL        = regexp.MustCompile(`[a-zA-Z][\w+.-]*://[^\s"'<>]+`)
	longRun       = regexp.MustCompile(`[a-zA-Z\d]{16,}`)

	// In each of these the first group is a name, and one of the others its value.
	quotedPair = regexp.MustCompile(`([\w.-]+)["']?\]? *[=:] *(?:"([^"\n]*)"|'([^'\n]*)')`)
	barePair   = regexp.MustCompile(`([\w.-]+)=(?:\{([^}\n]*)\};|([^\s;&"'=][^\s;&"']*))`)
	linePair   = regexp.MustCompile(`(?m)^[ \t]*([\w.-]+)[ \t]*[=:][ \t]*([^\s"']+)[ \t]*\r?$`)
	flagPair   = regexp.MustCompile(`(?:^|\s)--([\w-]+) +(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'-]\S*))`)

	// sourceCode has only quoted values. Its password=password names a variable.
	sourceCode = regexp.MustCompile(`(?m)^\s*(async def|def|import|class|function|const) `)
)

// A field is a value inside a text, with its name.
type field struct{ name, value string }

// credentialsIn finds them in URLs, connection strings, command lines, source code, and files of settings.
func credentialsIn(text string) (secrets []string) {
	for _, found := range slices.Concat(urlPassword.FindAllStringSubmatch(text, -1), mysqlPassword.FindAllStringSubmatch(text, -1)) {
		if !portAndPath.MatchString(found[1]) {
			secrets = append(secrets, found[1], unescaped(found[1]))
		}
	}
	for _, address := range anyURL.FindAllString(text, -1) {
		secrets = append(secrets, keysIn(address)...)
	}
	for _, field := range slices.Concat(fieldsIn(text), pairsIn(text)) {
		if namesACredential(field.name) {
			secrets = append(secrets, field.value, unescaped(field.value))
		}
	}
	return secrets
}

// keysIn finds a key that stands as a URL's user, in a webhook's path, or in the query.
func keysIn(address string) (keys []string) {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	for _, run := range longRun.FindAllString(parsed.User.Username()+" "+parsed.Path, -1) {
		if mixesLettersAndDigits(run) {
			keys = append(keys, run)
		}
	}
	for name, values := range parsed.Query() {
		for _, value := range values {
			if namesACredential(name) || strings.HasSuffix(normal(name), "key") && generated.MatchString(value) {
				keys = append(keys, value)
			}
		}
	}
	return keys
}

func unescaped(text string) string {
	plain, _ := url.PathUnescape(text)
	return cmp.Or(plain, text)
}

func pairsIn(text string) (pairs []field) {
	patterns := []*regexp.Regexp{quotedPair}
	if !sourceCode.MatchString(text) {
		patterns = append(patterns, barePair, linePair, flagPair)
	}
	for _, pattern := range patterns {
		for _, found := range pattern.FindAllStringSubmatch(text, -1) {
			pairs = append(pairs, field{found[1], cmp.Or(found[2:]...)})
		}
	}
	return pairs
}

// fieldsIn gives the values in a text that is JSON or YAML. A list's items have the list's name.
func fieldsIn(text string) (fields []field) {
	var walk func(name string, node *yaml.Node)
	walk = func(name string, node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			fields = append(fields, field{name, node.Value})
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				walk(name, child)
			} else if i%2 == 1 {
				walk(node.Content[i-1].Value, child)
			}
		}
	}
	if root := structureOf(text); root != nil {
		walk("", root)
	}
	return fields
}

// structureOf gives nil for a text that has neither keys nor a list. Aliases stay as they are, so it is linear in the text.
func structureOf(text string) *yaml.Node {
	var document yaml.Node
	if !strings.ContainsAny(text, ":[") || sourceCode.MatchString(text) || yaml.Unmarshal([]byte(text), &document) != nil || document.Content == nil {
		return nil
	}
	if root := document.Content[0]; root.Kind == yaml.MappingNode || root.Kind == yaml.SequenceNode {
		return root
	}
	return nil
}
