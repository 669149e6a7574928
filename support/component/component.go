// Package component names the parts of a target, so that every run can say what it tested.
package component

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// The parts of KAOS that a known failure can belong to.
const (
	Operator     = "operator"
	Agent        = "agent"
	LiteLLM      = "litellm"
	PythonString = "python-string"
	CodeMode     = "code-mode"
	CLI          = "cli"
	MemoryStore  = "memory-store"
)

// OfKAOS lists those parts.
var OfKAOS = []string{Operator, Agent, LiteLLM, PythonString, CodeMode, CLI, MemoryStore}

// Unknown is the version of a part that gives none.
const Unknown = "unknown"

// Newest is the newest release of a part that the built-in known failures were checked against.
func Newest(name string) string {
	if name == LiteLLM {
		return "1.82.6"
	}
	return "0.8.4"
}

// A Component is one part of the target.
type Component struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Real is false for a part that this project supplies in place of the real one.
	Real bool   `json:"real"`
	Note string `json:"note,omitempty"`
	// Local is true for a part built from the user's own files, whose code may be ahead of its version.
	Local bool `json:"local,omitempty"`
}

var release = regexp.MustCompile(`^\d+(\.\d+){0,2}`)

// Release counts a pre-release such as 0.1.4-dev as its release. It is nil for a stand-in and an unknown version.
func (c Component) Release() *semver.Version {
	version, _ := semver.NewVersion(release.FindString(c.Version))
	return version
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
