// Package yamlfile reads the YAML files that users write, strictly and with errors that give file and line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
)

var (
	indentedComment = regexp.MustCompile(`(?m)^[ \t]*\t[ \t]*(#.*)?\r?$`)
	linePrefix      = regexp.MustCompile(`^(?:yaml: )?line (\d+): `)
	unclosedFlow    = regexp.MustCompile(`(?:line (\d+): )?did not find expected ',' or`)
	quotedOrComment = regexp.MustCompile(`"(\\.|[^"\\])*"|\B'[^']*'|(^|\s)#.*`)
	unknownField    = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongType       = regexp.MustCompile("cannot unmarshal !!(\\w+)( `.*`)? into (\\[\\]|map\\[)?\\S+")
	mends           = strings.NewReplacer(
		"cannot start any token", "cannot start any token; indent with spaces and not tabs, and leave out Markdown fences",
		"not allowed in this context", "not allowed in this context; put one plain space after each key's colon, and quote a value with a colon in it",
	)
)

// The YAML library compares every key of a mapping with every other.
const (
	maxKeys  = 2000
	maxDepth = 100
)

// A Source is a file that has been read. It tells where a value stands.
type Source struct {
	Name string
	Root *yaml.Node
	// Document is Root with the comments around it.
	Document *yaml.Node
	// number counts the file's documents up to this one, empty ones too.
	number int
}

// Read is Decode for a file on disk.
func Read(path string, out any) (Source, error) {
	data, err := textfile.Read(path, textfile.MaxBytes)
	if err != nil {
		return Source{}, err
	}
	return Decode(path, data, out)
}

// Decode fills out from the one YAML document in data that is not empty. An unknown key is an error.
func Decode(name string, data []byte, out any) (Source, error) {
	source := Source{Name: name, Root: &yaml.Node{}}
	sources, err := documents(name, data, maxAliasedBytes)
	if len(sources) == 0 {
		return source, err
	} else if source = sources[0]; len(sources) > 1 {
		return source, fmt.Errorf("%s:%d: a second YAML document; merge it into the first", name, sources[1].Document.Line)
	}
	strict := newDecoder(data) // only a decoder, not a node, can refuse unknown keys
	strict.KnownFields(true)
	for range source.number {
		if err := strict.Decode(out); err != nil {
			return source, describe(name, err)
		}
	}
	return source, nil
}

// Documents finds mistakes of syntax, and what passes the limits, in any number of documents. It gives those that are not empty.
func Documents(name string, data []byte) ([]Source, error) {
	return documents(name, data, maxAliasedManifestBytes)
}

func documents(name string, data []byte, maxAliased int) (sources []Source, err error) {
	count := aliased{maxBytes: maxAliased}
	for nodes, number := newDecoder(data), 1; ; number++ {
		var document yaml.Node
		if err := nodes.Decode(&document); errors.Is(err, io.EOF) {
			return sources, nil
		} else if err != nil {
			return nil, describeSyntax(name, data, err)
		} else if err := checkLimits(document.Content[0], 0); err != nil {
			return nil, fmt.Errorf("%s:%w", name, err)
		} else if line := count.written(&document, 0); line > 0 {
			return nil, count.refusal(name, line)
		} else if root := document.Content[0]; root.Tag != "!!null" {
			sources = append(sources, Source{name, root, &document, number})
		}
	}
}

// Describe words an error from decoding one of the file's nodes.
func (s Source) Describe(err error) error { return describe(s.Name, err) }

func checkLimits(node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%d: nested more than %d levels deep", node.Line, maxDepth)
	} else if node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys {
		return fmt.Errorf("%d: more than %d keys in one mapping", node.Line, maxKeys)
	}
	for _, child := range node.Content {
		if err := checkLimits(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// Position gives "name:line" for the value at a path of keys and list indexes, or for its nearest parent.
func (s Source) Position(path ...any) string {
	_, line := s.Find(path...)
	return fmt.Sprintf("%s:%d", s.Name, max(1, line))
}

// Find gives that value, and its line.
func (s Source) Find(path ...any) (node *yaml.Node, line int) {
	node, line = s.Root, s.Root.Line
	for _, step := range path {
		if index, isIndex := step.(int); isIndex && node.Kind == yaml.SequenceNode && index < len(node.Content) {
			node, line = node.Content[index], node.Content[index].Line
		} else if node.Kind == yaml.MappingNode {
			for pair := range slices.Chunk(node.Content, 2) {
				if pair[0].Value == fmt.Sprint(step) {
					node, line = pair[1], pair[0].Line
				}
			}
		}
	}
	return node, line
}

func newDecoder(data []byte) *yaml.Decoder { return yaml.NewDecoder(bytes.NewReader(Clean(data))) }

// Clean drops what editors leave and YAML readers refuse: a BOM, and a tab before a comment or on a blank line.
func Clean(data []byte) []byte {
	return indentedComment.ReplaceAll(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")), []byte("$1"))
}

// describeSyntax finds a question mark inside braces, which the library blames on the line before them.
func describeSyntax(name string, data []byte, err error) error {
	if found := unclosedFlow.FindStringSubmatch(err.Error()); found != nil {
		first, _ := strconv.Atoi(found[1])
		for i, line := range strings.Split(string(data), "\n") {
			if i+1 >= first && strings.Contains(quotedOrComment.ReplaceAllString(line, ""), "?") {
				return fmt.Errorf("%s:%d: inside { } or [ ], put a text with a question mark in quotes", name, i+1)
			}
		}
	}
	return describe(name, err)
}

func describe(name string, err error) error {
	problems := []string{err.Error()}
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		problems = typeErr.Errors
	}
	for i, problem := range problems {
		problem = unknownField.ReplaceAllString(problem, `unknown key "$1"`)
		problem = wrongType.ReplaceAllStringFunc(problem, describeMismatch)
		problem = mends.Replace(problem)
		if linePrefix.MatchString(problem) {
			problems[i] = name + linePrefix.ReplaceAllString(problem, ":$1: ")
		} else {
			problems[i] = name + ": " + strings.TrimPrefix(problem, "yaml: ")
		}
	}
	return errors.New(strings.Join(problems, "\n"))
}

// describeMismatch leaves the value out: it may be a credential.
func describeMismatch(problem string) string {
	switch {
	case wrongType.FindStringSubmatch(problem)[3] == "[]":
		return "want a list here"
	case strings.HasSuffix(problem, " into int"):
		return "want a whole number here"
	case strings.HasSuffix(problem, " into string"):
		return "want a single value here"
	default:
		return "want keys and values here"
	}
}
