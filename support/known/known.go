// Package known reads the lists of specs that fail because of a fault in KAOS.
package known

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/yamlfile"
	"github.com/kaos-acceptance/kaos-acceptance/support/component"
)

//go:embed known-failures.yaml
var builtIn []byte

// everyVersion also covers a version that is unknown, and a stand-in.
const everyVersion = "*"

// A Failure is one spec that a component is known to fail.
type Failure struct {
	// Spec is the spec's full text.
	Spec      string `yaml:"spec"`
	Component string `yaml:"component"`
	// Versions is a range such as ">=0.4.0 <0.9.0", or "*".
	Versions string `yaml:"versions"`
	Reason   string `yaml:"reason"`
	// Expected is a regular expression for the failure's message, in which white space is single spaces.
	Expected string `yaml:"failure"`
	// Position is the file and line of the entry.
	Position string `yaml:"-"`
	BuiltIn  bool   `yaml:"-"`

	versions *semver.Constraints
	expected *regexp.Regexp
}

// A List holds failures in order of precedence.
type List []Failure

// Load gives the user's list, if path is not "", followed by the built-in one.
func Load(path string) (List, error) {
	list, err := parse("support/known/known-failures.yaml", builtIn)
	for i := range list {
		list[i].BuiltIn = true
	}
	if err != nil || path == "" {
		return list, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("E2E_KNOWN_FAILURES: %w", err)
	}
	own, err := parse(path, data)
	if err != nil {
		return nil, fmt.Errorf("E2E_KNOWN_FAILURES: %w", err)
	}
	return append(own, list...), nil
}

func parse(name string, data []byte) (List, error) {
	var file struct {
		Failures List `yaml:"failures"`
	}
	if err := yamlfile.Decode(name, data, &file); err != nil {
		return nil, err
	}
	for i := range file.Failures {
		entry := &file.Failures[i]
		entry.Position = yamlfile.ItemPosition(name, data, "failures", i)
		if err := entry.compile(); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Position, err)
		}
	}
	return file.Failures, nil
}

func (f *Failure) compile() (err error) {
	for _, field := range []*string{&f.Spec, &f.Component, &f.Versions, &f.Reason, &f.Expected} {
		if *field = singleSpaced(*field); *field == "" {
			return errors.New("an entry needs spec, component, versions, reason and failure")
		}
	}
	if !slices.Contains(component.OfKAOS, f.Component) {
		return fmt.Errorf("%q is no component; choose from %v", f.Component, component.OfKAOS)
	}
	if f.versions, err = semver.NewConstraint(f.Versions); err != nil {
		return fmt.Errorf(`versions %q is no range; write one like ">=0.4.0 <0.9.0", or "*"`, f.Versions)
	}
	if f.expected, err = regexp.Compile(f.Expected); err != nil {
		return fmt.Errorf("failure is no regular expression: %w", err)
	}
	return nil
}

// For returns the entries that apply to a spec on a target with these components.
func (l List) For(spec string, components component.List) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Failure) bool {
		part, _ := components.Find(f.Component)
		return f.Spec != singleSpaced(spec) || !f.covers(part.Version)
	})
}

// covers counts a pre-release such as 0.1.4-dev as its release.
func (f Failure) covers(version string) bool {
	if f.Versions == everyVersion {
		return true
	}
	parsed, err := semver.NewVersion(release.FindString(version))
	return err == nil && f.versions.Check(parsed)
}

var release = regexp.MustCompile(`^\d+(\.\d+){0,2}`)

// Explaining returns the first entry that expects a failure, in any of its wordings.
func (l List) Explaining(wordings ...string) (Failure, bool) {
	for _, f := range l {
		if slices.ContainsFunc(wordings, func(message string) bool { return f.expected.MatchString(singleSpaced(message)) }) {
			return f, true
		}
	}
	return Failure{}, false
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }
