package python

import (
	"context"
	_ "embed"
	"io"
)

//go:embed change_tools.py
var changeToolsProgram string

// A ToolChange is one changed line of a python-string server's program, with the whole new program.
type ToolChange struct {
	Tool, Change, Text string
	Line               int
}

// ChangeTools lists the changes of each program, in the order of its lines. Each of them is valid Python.
func ChangeTools(ctx context.Context, programs []string, progress io.Writer) (changes [][]ToolChange, err error) {
	err = python(ctx, "python", progress, programs, &changes, changeToolsProgram)
	return changes, err
}
