// Package component names the parts of a target, so that every run can say what it tested.
package component

import (
	"fmt"
	"slices"
	"strings"
)

// The parts of KAOS that a known failure can belong to.
const (
	Operator     = "operator"
	Agent        = "agent"
	LiteLLM      = "litellm"
	PythonString = "python-string"
)

// OfKAOS lists those parts.
var OfKAOS = []string{Operator, Agent, LiteLLM, PythonString}

// Unknown is the version of a part that gives none.
const Unknown = "unknown"

// A Component is one part of the target.
type Component struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Real is false for a part that this project supplies in place of the real one.
	Real bool   `json:"real"`
	Note string `json:"note,omitempty"`
}

// A List holds each part once.
type List []Component

// Find returns the part with that name.
func (l List) Find(name string) (Component, bool) {
	if i := slices.IndexFunc(l, func(c Component) bool { return c.Name == name }); i >= 0 {
		return l[i], true
	}
	return Component{}, false
}

// String says in one line which parts are real.
func (l List) String() string {
	var realParts, standIns []string
	for _, c := range l {
		switch {
		case !c.Real:
			standIns = append(standIns, c.Name)
		case c.Version == Unknown:
			realParts = append(realParts, fmt.Sprintf("%s (no version: %s)", c.Name, c.Note))
		default:
			realParts = append(realParts, c.Name+" "+c.Version)
		}
	}
	line := "real: " + strings.Join(realParts, ", ")
	if standIns != nil {
		line += "; stand-ins: " + strings.Join(standIns, ", ")
	}
	return line
}
