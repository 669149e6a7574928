// Package yamlfile reads the YAML files that users write, strictly and with errors that give file and line.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	indentedComment = regexp.MustCompile(`(?m)^[ \t]*\t[ \t]*(#.*)?\r?$`)
	linePrefix      = regexp.MustCompile(`^(?:yaml: )?line (\d+): `)
	unknownField    = regexp.MustCompile(`field (\S+) not found in type \S+`)
	wrongType       = regexp.MustCompile("cannot unmarshal !!(\\w+)( `.*`)? into (\\[\\]|map\\[)?\\S+")
	mends           = strings.NewReplacer(
		"cannot start any token", "cannot start any token; indent with spaces and not tabs, and leave out Markdown fences",
		"not allowed in this context", "not allowed in this context; put one plain space after each key's colon, and quote a value with a colon in it",
	)
)

// Decode fills out from the single YAML document in data. An unknown key is an error.
func Decode(name string, data []byte, out any) error {
	decoder := newDecoder(data)
	decoder.KnownFields(true)
	if err := decoder.Decode(out); err != nil && !errors.Is(err, io.EOF) {
		return describe(name, err)
	}
	for {
		var extra yaml.Node
		switch err := decoder.Decode(&extra); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return describe(name, err)
		case extra.Content[0].Tag != "!!null":
			return fmt.Errorf("%s:%d: a second YAML document; merge it into the first", name, extra.Line)
		}
	}
}

// ItemPosition gives "name:line" for item index of the top-level list under key.
func ItemPosition(name string, data []byte, key string, index int) string {
	var lists map[string]yaml.Node
	if newDecoder(data).Decode(&lists) != nil || index >= len(lists[key].Content) {
		return name
	}
	return fmt.Sprintf("%s:%d", name, lists[key].Content[index].Line)
}

func newDecoder(data []byte) *yaml.Decoder {
	// YAML forbids a tab before a comment or on a blank line, where editors leave them.
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	return yaml.NewDecoder(bytes.NewReader(indentedComment.ReplaceAll(data, []byte("$1"))))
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
	case strings.HasSuffix(problem, " into string"):
		return "want a single value here"
	default:
		return "want keys and values here"
	}
}
