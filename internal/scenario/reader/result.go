package reader

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/checker"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
)

var errNeedsInput = errors.New("the tool asks for more input")

// ToolResult reads the result of MCP's tools/call: its texts, embedded resources, links and structured content.
func ToolResult(raw json.RawMessage) (Result, checker.Outcome, error) {
	var head struct {
		Type       string            `json:"resultType"`
		Content    []json.RawMessage `json:"content"`
		Structured json.RawMessage   `json:"structuredContent"` // the SDK would round its integers
	}
	var called mcp.CallToolResult
	switch err := decode(raw, &head); {
	case err != nil:
		return Result{}, checker.Unknown, err
	case head.Type == "input_required":
		return Result{}, checker.Unknown, errNeedsInput
	case head.Type != "" && head.Type != "complete":
		return Result{}, checker.Unknown, fmt.Errorf("its result is of the type %q", head.Type)
	case head.Content == nil && !isGiven(head.Structured):
		return Result{}, checker.Unknown, errors.New("its result has no content")
	}
	if err := json.Unmarshal(raw, &called); err != nil {
		return Result{}, checker.Unknown, err
	}
	result, err := resultOf(called.Content, head.Structured)
	switch {
	case err != nil:
		return result, checker.Unknown, err
	case called.IsError:
		return result, checker.Errored, nil
	}
	return result, checker.Returned, nil
}

func resultOf(content []mcp.Content, structured json.RawMessage) (Result, error) {
	var text strings.Builder
	var pieces []string
	for _, item := range content {
		switch item := item.(type) {
		case *mcp.TextContent:
			text.WriteString(item.Text)
		case *mcp.EmbeddedResource:
			if item.Resource == nil {
				return Result{}, errors.New("an embedded resource is missing")
			}
			pieces = append(pieces, item.Resource.Text)
			if utf8.Valid(item.Resource.Blob) {
				pieces = append(pieces, string(item.Resource.Blob))
			}
		case *mcp.ResourceLink:
			pieces = append(pieces, item.URI)
		case *mcp.ImageContent, *mcp.AudioContent: // they have no text
		default:
			return Result{}, fmt.Errorf("its result has content of the type %T", item)
		}
	}
	pieces = slices.DeleteFunc(slices.Insert(pieces, 0, text.String()), func(piece string) bool { return piece == "" })
	parts := slices.Clone(pieces)
	if isGiven(structured) {
		value := unwrapped(structured)
		parts = append(parts, value)
		if text.Len() == 0 {
			parts = append(parts, canonical(string(structured)))
		}
		if !saysTheSame(text.String(), value) {
			pieces = append(pieces, value)
		}
	}
	return Result{Text: strings.Join(pieces, "\n"), Parts: parts}, nil
}

// unwrapped gives structured content as a model gets it. Python's servers wrap a value that is no object as {"result": value}.
func unwrapped(structured json.RawMessage) string {
	value, _ := format.ParseJSON(string(structured))
	if object, _ := value.(fields); len(object) == 1 {
		if inner, isWrapper := object["result"]; isWrapper {
			value = inner
		}
	}
	if text, is := value.(string); is {
		return text
	}
	return format.JSON(value)
}

// saysTheSame is true if the text is only the structured content written out, as MCP advises.
func saysTheSame(text, structured string) bool {
	if text == structured {
		return true
	}
	var written, value any
	if json.Unmarshal([]byte(text), &written) != nil {
		return false
	}
	if json.Unmarshal([]byte(structured), &value) != nil {
		value = structured
	}
	return reflect.DeepEqual(written, value) || reflect.DeepEqual(written, fields{"result": value})
}

// canonical spells the same JSON in the same way. Anything else stays as it is.
func canonical(text string) string {
	if value, valid := format.ParseJSON(text); valid {
		return format.JSON(value)
	}
	return text
}
