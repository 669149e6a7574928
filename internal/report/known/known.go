// Package known reads the lists of specs that fail because of a fault in KAOS.
package known

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/textfile"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/yamlfile"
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
	// Observed is one for the observed value alone, which the report shows. An entry needs this or Expected.
	Observed string `yaml:"observed"`
	// MayPass is for a fault that comes and goes with a library's version, or by chance.
	MayPass bool `yaml:"mayPass"`
	// Position is the file and line of the entry.
	Position string `yaml:"-"`
	BuiltIn  bool   `yaml:"-"`

	versions           *semver.Constraints
	expected, observed *regexp.Regexp
	withdrawn          *[]*semver.Constraints // a nil item is every version
}

// A List holds failures in order of precedence.
type List []Failure

type file struct {
	Failures  List `yaml:"failures"`
	Withdrawn []struct {
		Spec     string `yaml:"spec"`
		Versions string `yaml:"versions"`
	} `yaml:"withdrawn"`
}

// Load gives the user's list, if path is not "", followed by the built-in one.
// A withdrawal that matches nothing is only a warning, since a later release may have renamed or removed its spec.
func Load(path string) (list List, warnings []string, err error) {
	list, _, err = parse("internal/report/known/known-failures.yaml", builtIn, nil)
	for i := range list {
		list[i].BuiltIn = true
	}
	if err != nil || path == "" {
		return list, nil, err
	}
	data, err := textfile.Read(path, textfile.MaxBytes)
	if err == nil {
		list, warnings, err = parse(path, data, list)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("E2E_KNOWN_FAILURES: %w", err)
	}
	return list, warnings, nil
}

// parse puts a file's entries before those of base, from which the file may withdraw some.
func parse(name string, data []byte, base List) (list List, warnings []string, err error) {
	var content file
	source, err := yamlfile.Decode(name, data, &content)
	if err != nil {
		return nil, nil, err
	}
	for i := range content.Failures {
		entry := &content.Failures[i]
		entry.Position = source.Position("failures", i)
		if err := entry.compile(); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", entry.Position, err)
		}
	}
	for i, entry := range content.Withdrawn {
		position, spec := source.Position("withdrawn", i), singleSpaced(entry.Spec)
		found, err := base.withdraw(spec, singleSpaced(entry.Versions))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", position, err)
		}
		if !found {
			warnings = append(warnings, fmt.Sprintf("%s: the built-in list has no entry for %q; copy the text from run.json, or remove this entry", position, spec))
		}
	}
	return append(content.Failures, base...), warnings, nil
}

func (l List) withdraw(spec, versions string) (found bool, err error) {
	if spec == "" {
		return false, errors.New("an entry needs spec")
	}
	var within *semver.Constraints
	if versions != "" && versions != everyVersion {
		if within, err = parseRange(versions); err != nil {
			return false, err
		}
	}
	for _, f := range l {
		if f.Spec == spec {
			*f.withdrawn = append(*f.withdrawn, within)
			found = true
		}
	}
	return found, nil
}

func parseRange(versions string) (*semver.Constraints, error) {
	parsed, err := semver.NewConstraint(versions)
	if err != nil {
		return nil, fmt.Errorf(`versions %q is no range; write one like ">=0.4.0 <0.9.0", or "*"`, versions)
	}
	return parsed, nil
}

func (f *Failure) compile() (err error) {
	for _, field := range []*string{&f.Spec, &f.Component, &f.Versions, &f.Reason, &f.Expected, &f.Observed} {
		*field = singleSpaced(*field)
	}
	if slices.Contains([]string{f.Spec, f.Component, f.Versions, f.Reason, f.Expected + f.Observed}, "") {
		return errors.New("an entry needs spec, component, versions, reason, and observed or failure")
	}
	if f.Component = strings.ToLower(f.Component); !slices.Contains(component.OfKAOS, f.Component) {
		return fmt.Errorf("%q is no component; choose from %v", f.Component, component.OfKAOS)
	}
	if f.versions, err = parseRange(f.Versions); err != nil {
		return err
	}
	if f.expected, err = regexp.Compile(f.Expected); err != nil {
		return fmt.Errorf("failure is no regular expression: %w", err)
	}
	if f.observed, err = regexp.Compile(f.Observed); err != nil {
		return fmt.Errorf("observed is no regular expression: %w", err)
	}
	f.withdrawn = new([]*semver.Constraints)
	return nil
}

// For returns the entries that a spec must fail by, on a target with these components.
func (l List) For(spec string, components component.List) List {
	return l.matching(spec, components, func(f Failure, part component.Component) bool {
		return !f.mayPassOn(part) && f.covers(part)
	})
}

// The built-in list is about releases, and a local build of one may have mended it.
func (f Failure) mayPassOn(part component.Component) bool {
	return f.MayPass || f.BuiltIn && part.Local
}

func (f Failure) covers(part component.Component) bool {
	if !part.Real && part.Name == component.PythonString { // our runner keeps the faults of the newest release
		part.Version = component.Newest(part.Name)
	}
	return f.Versions == everyVersion || part.Release() != nil && f.versions.Check(part.Release())
}

// Unsettled returns the entries that a spec may fail by or not: nobody has seen their fault
// fixed, and the target is newer than what they know, of an unknown version or a local build. Or they have MayPass.
func (l List) Unsettled(spec string, components component.List) List {
	return l.matching(spec, components, func(f Failure, part component.Component) bool {
		newest := semver.MustParse(component.Newest(f.Component))
		for _, named := range versionInRange.FindAllString(f.Versions, -1) {
			if version, err := semver.NewVersion(named); err == nil && version.GreaterThan(newest) {
				newest = version
			}
		}
		release := part.Release()
		return f.mayPassOn(part) && f.covers(part) || f.Versions != everyVersion && f.versions.Check(newest) &&
			(part.Version == component.Unknown || release != nil && release.GreaterThan(newest) && !f.versions.Check(release))
	})
}

var versionInRange = regexp.MustCompile(`\d+(\.\d+){0,2}`)

func (l List) matching(spec string, components component.List, applies func(Failure, component.Component) bool) (found List) {
	spec = singleSpaced(spec)
	for _, f := range l {
		if f.Spec != spec {
			continue
		}
		part, _ := components.Find(f.Component)
		withdrawn := slices.ContainsFunc(*f.withdrawn, func(within *semver.Constraints) bool {
			return within == nil || part.Release() != nil && within.Check(part.Release())
		})
		if !withdrawn && applies(f, part) {
			found = append(found, f)
		}
	}
	return found
}

// Expecting returns the first entry that expects a spec's failure.
func (l List) Expecting(seen failure.Failure) (Failure, bool) {
	message, plain := singleSpaced(seen.Message), singleSpaced(failure.Plain(seen.Message))
	for _, f := range l {
		messageFits := f.expected.MatchString(message) || f.expected.MatchString(plain)
		if messageFits && f.observed.MatchString(singleSpaced(seen.Observed)) {
			return f, true
		}
	}
	return Failure{}, false
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }
