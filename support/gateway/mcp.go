package gateway

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	maxToolPages = 2000
	// maxResumes counts the tries to resume a stream that brings nothing new. A call is never sent twice.
	maxResumes = 3
)

// An MCP is the client of an MCPServer. Each call is a session of the official MCP client.
type MCP struct{ Route }

// A Tool is one entry of tools/list.
type Tool struct {
	Name, Description string
	InputSchema       Schema
}

// A Schema is the part of a tool's JSON schema that Python type hints decide.
type Schema struct {
	Properties map[string]Property
	Required   []string
}

// A Property is one parameter.
type Property struct {
	Type    string
	Default any
}

// A Result is the outcome of tools/call.
type Result struct {
	Text    string
	IsError bool
}

// Tools lists the server's tools.
func (m MCP) Tools(ctx context.Context) (tools []Tool, err error) {
	text, err := m.Definitions(ctx)
	if err == nil {
		err = json.Unmarshal(text, &tools)
	}
	return tools, err
}

// Definitions lists the server's tools as JSON, with their whole schemas.
func (m MCP) Definitions(ctx context.Context) (text json.RawMessage, err error) {
	err = m.inSession(ctx, func(session *mcp.ClientSession) error {
		tools, params := []*mcp.Tool{}, &mcp.ListToolsParams{}
		for range maxToolPages {
			page, err := session.ListTools(ctx, params)
			if err != nil {
				return err
			}
			tools = append(tools, page.Tools...)
			if page.NextCursor == "" {
				text, err = json.Marshal(tools)
				return err
			}
			params = &mcp.ListToolsParams{Cursor: page.NextCursor}
		}
		return fmt.Errorf("the list of tools does not end within %d pages", maxToolPages)
	})
	return text, err
}

// ToolNames lists the names of the server's tools.
func (m MCP) ToolNames(ctx context.Context) (names []string, err error) {
	tools, err := m.Tools(ctx)
	for _, tool := range tools {
		names = append(names, tool.Name)
	}
	return names, err
}

// Call calls one tool. The tool's own error is a Result, not an error.
func (m MCP) Call(ctx context.Context, tool string, arguments map[string]any) (result Result, err error) {
	called, err := m.CallForAll(ctx, tool, arguments)
	if err != nil {
		return result, err
	}
	result.IsError = called.IsError
	for _, content := range called.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			result.Text += text.Text
		}
	}
	return result, nil
}

// CallForAll is Call with the whole result, images too.
func (m MCP) CallForAll(ctx context.Context, tool string, arguments map[string]any) (called *mcp.CallToolResult, err error) {
	err = m.inSession(ctx, func(session *mcp.ClientSession) (err error) {
		called, err = session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
		return err
	})
	return called, err
}

func (m MCP) inSession(ctx context.Context, use func(*mcp.ClientSession) error) error {
	transport := &mcp.StreamableClientTransport{Endpoint: m.url + "/mcp", HTTPClient: m.client, MaxRetries: maxResumes, DisableStandaloneSSE: true}
	transport.MaxEventSize = -1 // the gateway limits each reply
	session, err := mcp.NewClient(&mcp.Implementation{Name: "kaos-acceptance", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	return use(session)
}
