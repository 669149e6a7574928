// Package pyprogram puts Python of ours into a pod as its command, so that it needs no image of ours.
package pyprogram

import (
	"encoding/json"
	"fmt"
	"strings"
)

// A Module is one that the program can import.
type Module struct{ Name, Source string }

// Container gives the command and the args of a container that runs a program. A module may import those before it.
func Container(program string, modules ...Module) map[string]any {
	var text strings.Builder
	for _, module := range modules {
		fmt.Fprintf(&text, "import sys, types\nsys.modules[%[1]s] = types.ModuleType(%[1]s)\nexec(%[2]s, vars(sys.modules[%[1]s]))\n",
			quote(module.Name), quote(module.Source))
	}
	text.WriteString(program)
	return map[string]any{"command": []any{"python", "-c"}, "args": []any{Literal(text.String())}}
}

// quote relies on a JSON string being a Python string too.
func quote(text string) []byte {
	quoted, _ := json.Marshal(text) // a string always marshals
	return quoted
}

// Literal keeps Kubernetes from expanding $(NAME) in a variable or an argument.
func Literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }
