// Package lock keeps what each agent of a scenario can do in a file, so that any change to that shows in a review.
package lock

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/write"
)

// Version is that of the file's format. It rises only when a key changes its meaning or goes.
const Version = 1

const header = "# What each agent can do, as its model sees it. kaos-acceptance test --update writes this file.\n"

// A Lock is the content of the file.
type Lock struct {
	Version int
	Agents  map[string]Agent
}

// An Agent has no key for what it lacks, or leaves to KAOS's defaults.
type Agent struct {
	Model    string `yaml:",omitempty"`
	ModelAPI string `yaml:"modelAPI,omitempty"`
	// Description is what the models of its callers are told of it.
	Description  string `yaml:",omitempty"`
	SystemPrompt string `yaml:"systemPrompt,omitempty"`
	Instructions string `yaml:",omitempty"`
	Goal         string `yaml:",omitempty"`
	// Expose is set only where it is false.
	Expose *bool           `yaml:",omitempty"`
	Memory map[string]any  `yaml:",omitempty"`
	Limits map[string]any  `yaml:",omitempty"`
	Peers  []string        `yaml:",omitempty"`
	Tools  map[string]Tool `yaml:",omitempty"`
	// NotSeen names what the other keys cannot speak for, and why.
	NotSeen []string `yaml:"notSeen,omitempty"`
}

// A Tool is one that an agent's model may call.
type Tool struct {
	// Server is "" for a tool inside the agent. Through names the server in code mode that it stands behind.
	Server      string `yaml:",omitempty"`
	Through     string `yaml:",omitempty"`
	Description string `yaml:",omitempty"`
	Parameters  any    `yaml:",omitempty"`
}

// Text gives the file. Its keys have one order, and each entry of a list has a line.
func (l Lock) Text() (string, error) {
	text, err := write.YAML(l)
	return header + text, err
}

// Parse reads a file's text. Its error gives the line, and what to do.
func Parse(name, text string) (Lock, error) {
	var l Lock
	if version := versionOf(text); version > Version {
		return l, fmt.Errorf("%s is a lock of version %d, and this release reads up to %d; use a newer release", name, version, Version)
	}
	_, err := yamlfile.Decode(name, []byte(text), &l)
	if err == nil && (l.Version != Version || l.Agents == nil) {
		err = fmt.Errorf("%s lacks version: %d, or agents", name, Version)
	}
	switch {
	case err == nil:
		return l, nil
	case isReplaceable(text):
		return Lock{}, fmt.Errorf("%w\nThe lock is damaged; test --update writes it anew", err)
	}
	return Lock{}, fmt.Errorf("%s is no lock, so it is never replaced; mend or delete it, or name another file:\n%w", name, err)
}

// versionOf is lenient, since a newer format may have any keys. It gives 0 for a text that names none.
func versionOf(text string) int {
	var head struct{ Version int }
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "version:") && yaml.Unmarshal([]byte(line), &head) == nil && head.Version > Version {
			return head.Version
		}
	}
	sources, _ := yamlfile.Documents("", []byte(text)) // Parse says what is wrong
	if len(sources) > 0 {
		_ = sources[0].Root.Decode(&head)
	}
	return head.Version
}

// isReplaceable is true for a text that the suite once wrote, whatever a merge has made of it since.
func isReplaceable(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), strings.TrimSpace(header)) && versionOf(text) <= Version
}
