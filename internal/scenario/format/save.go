package format

// This file has the values that a case saves as it runs, and the placeholders that stand for them or for a part of a result.

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// resultName stands in a reply for the newest result that the model received.
const resultName = "result"

// dataTag marks a saved value. It comes from the application, so it is never read as a matcher, which could run a command.
const dataTag = "!data"

// reference is a placeholder with its name, and any path into its value.
var reference = regexp.MustCompile(`\{\{\s*([\w-]+)([.\[][^{}]*?)?\s*\}\}`)

// Saves has the path of each value to save, by its name.
type Saves map[string]JSONPath

// Saved has the values that a case has saved so far.
type Saved map[string]any

// With gives the turn as it was written, with these values in place of their placeholders. Any other placeholder stays.
func (t Turn) With(saved Saved) (Turn, error) {
	if t.node == nil || len(saved) == 0 {
		return t, nil
	}
	f := &filling{saved: saved}
	node := f.copy(t.node, slot{})
	if f.problem != nil {
		return t, f.problem
	}
	filled := Turn{node: t.node, position: t.position, Saved: maps.Clone(saved)}
	if err := node.Decode(&filled); err != nil {
		return t, fmt.Errorf("a saved value does not fit its place: %w", err)
	}
	if filled.openings() != 1 {
		return t, errors.New("a saved value is empty, so the turn has nothing to say")
	}
	filled.maskHeaders()
	return filled, nil
}

// A slot says what a placeholder's place takes.
type slot struct {
	// expected is true under expect, and typed where any JSON value may stand.
	expected, typed bool
	pattern         bool
	// isArgs is true right under args, where every key is an argument's name.
	isArgs bool
	// bound is the key of a matcher that takes a number.
	bound string
}

func (s slot) under(key string, isOnlyKey bool) slot {
	isMatcher := s.expected && isOnlyKey
	switch {
	case s.isArgs:
		return slot{expected: s.expected, typed: true}
	case !s.typed && key == "args":
		return slot{expected: s.expected, typed: true, isArgs: true}
	case !s.typed && key == "expect":
		return slot{expected: true}
	case isMatcher && slices.Contains([]string{"contains", "matches", "judge", "command"}, key):
		return slot{expected: true, pattern: key == "matches"}
	case s.expected && bounds[key] != "":
		return slot{expected: true, typed: true, bound: key}
	case isMatcher && slices.Contains(valueMatchers, key):
		return slot{expected: true, typed: true}
	}
	return s
}

// A filling copies nodes with saved values. Its first problem is kept.
type filling struct {
	saved   Saved
	problem error
}

func (f *filling) copy(node *yaml.Node, at slot) *yaml.Node {
	if node.Kind == yaml.ScalarNode {
		return f.fill(node, at)
	}
	twin := *node
	twin.Content = nil
	for i, inner := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			inner = f.copy(inner, at)
		case i%2 == 1:
			inner = f.copy(inner, at.under(node.Content[i-1].Value, len(node.Content) == 2))
		case at.typed: // a key is data only there
			inner = f.fill(inner, slot{})
		}
		twin.Content = append(twin.Content, inner)
	}
	return &twin
}

func (f *filling) fill(text *yaml.Node, at slot) *yaml.Node {
	if at.typed && reference.FindString(text.Value) == text.Value {
		if value, isSaved := f.valueOf(text.Value); isSaved {
			f.checkBound(at.bound, text.Value, value)
			node := nodeOf(value)
			if node.Kind != yaml.ScalarNode {
				node.Tag = dataTag
			}
			return node
		}
	}
	twin := *text
	twin.Value = reference.ReplaceAllStringFunc(text.Value, func(written string) string {
		value, isSaved := f.valueOf(written)
		switch {
		case !isSaved:
			return written
		case at.pattern:
			return regexp.QuoteMeta(AsText(value))
		}
		return AsText(value)
	})
	return &twin
}

// checkBound keeps a bound with no number from being read as a key, which no value has.
func (f *filling) checkBound(bound, written string, value any) {
	if _, isNumber := Number(AsText(value)); bound != "" && !isNumber {
		f.problem = cmp.Or(f.problem, fmt.Errorf("%s takes a number, and %s is %s", bound, written, JSON(value)))
	}
}

func (f *filling) valueOf(written string) (value any, isSaved bool) {
	name, inside := partsOf(written)
	if value, isSaved = f.saved[name]; !isSaved {
		return nil, false
	}
	selection, err := parsePath(inside)
	if err == nil {
		value, err = selection.from(value)
	}
	if err != nil {
		f.problem = cmp.Or(f.problem, fmt.Errorf("%s has no value: %w in %s", written, err, JSON(f.saved[name])))
	}
	return value, true
}

// partsOf gives a placeholder's name, and the JSONPath into its value.
func partsOf(written string) (name, inside string) {
	found := reference.FindStringSubmatch(written)
	if found == nil {
		return "", ""
	}
	return found[1], "$" + found[2]
}

// referencesIn lists the placeholders in a node's texts.
func referencesIn(node *yaml.Node) (found []string) {
	if node == nil {
		return nil
	}
	found = reference.FindAllString(node.Value, -1)
	for _, inner := range node.Content {
		found = append(found, referencesIn(inner)...)
	}
	return found
}

// savedIn lists the names that are saved anywhere in a node.
func savedIn(node *yaml.Node) (names []string) {
	if saves := child(node, "save"); saves != nil && saves.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(saves.Content, 2) {
			if strings.HasPrefix(pair[1].Value, "$") {
				names = append(names, pair[0].Value)
			}
		}
	}
	for _, inner := range node.Content {
		names = append(names, savedIn(inner)...)
	}
	return names
}

// ResultPaths gives the keys and indexes of each placeholder for a part of a result, as the proxy takes them.
func (t Turn) ResultPaths() map[string][]any {
	paths := map[string][]any{}
	for _, written := range referencesIn(t.node) {
		if name, inside := partsOf(written); name == resultName && inside != "$" {
			if selection, err := parsePath(inside); err == nil { // loading refuses any other
				paths[written], _ = selection.keys()
			}
		}
	}
	return paths
}

// resultPaths checks the placeholders for a result in one reply, and reports whether it has any.
func (t turnCheck) resultPaths(at path) (usesResult bool) {
	reply, _ := t.Source.Find(slices.Concat(t.at, at)...)
	for _, written := range referencesIn(reply) {
		name, inside := partsOf(written)
		if name != resultName {
			continue
		}
		usesResult = true
		if selection, err := parsePath(inside); err != nil {
			t.refusef(at, "%s: %s", written, err)
		} else if _, isPlain := selection.keys(); !isPlain {
			t.refusef(at, "%s may have only keys and indexes; for more, save the value in a step, and use it in a later turn", written)
		}
	}
	return usesResult
}

// saves checks a turn's placeholders in the order in which their values come to be.
func (t turnCheck) saves() {
	if len(t.soFar.saves) == 0 {
		return
	}
	for pair := range slices.Chunk(t.node.Content, 2) {
		if key := pair[0].Value; key != "expect" {
			t.uses(pair[1], key)
		}
	}
	for k, step := range t.Expect.Steps {
		written, _ := t.Source.Find(slices.Concat(t.at, path{"expect", "steps", k})...)
		t.uses(written, "expect", "steps", k)
		t.names(step.Save, "expect", "steps", k, "save")
	}
	t.uses(child(t.node, "expect"), "expect")
	t.names(t.Save, "save")
}

func (t turnCheck) names(saves Saves, at ...any) {
	for _, name := range sortedKeys(saves) {
		t.refuseIf(name == resultName, "{{result}} is a model's newest result; save under another name", at...)
		t.refuseIf(t.soFar.saved[name], "the case has saved "+name+" already; save under another name", at...)
		t.soFar.saved[name] = true
	}
}

func (t turnCheck) uses(node *yaml.Node, at ...any) {
	for _, written := range referencesIn(node) {
		name, inside := partsOf(written)
		switch {
		case name == resultName:
		case t.soFar.saved[name]:
			if _, err := parsePath(inside); err != nil {
				t.refusef(at, "%s: %s", written, err)
			}
		case t.isSaved(written):
			t.refusef(at, "%s has no value yet; a step saves for the steps after it, and a turn for the turns after it", written)
		case !strings.Contains(t.worldText(), written):
			t.refusef(at, "the case saves no %q%s", name, t.amongNames(name, t.soFar.saves))
		}
	}
}

// isSaved is true for a placeholder of a value that the case saves.
func (t turnCheck) isSaved(written string) bool {
	name, _ := partsOf(written)
	return slices.Contains(t.soFar.saves, name)
}

// withAnySaved gives a text's matcher in which each saved value may be anything.
func (t turnCheck) withAnySaved(m *Matcher) *Matcher {
	if !slices.ContainsFunc(reference.FindAllString(m.Text, -1), t.isSaved) {
		return m
	}
	text := m.Text
	if m.How == "" {
		text, _, _ = strings.Cut(text, "?")
	}
	pieces := reference.Split(text, -1)
	for i, piece := range pieces {
		if m.How != "matches" {
			pieces[i] = regexp.QuoteMeta(piece)
		}
	}
	text = strings.Join(pieces, ".+")
	if m.How == "" {
		text = "^" + text + "$"
	}
	pattern, err := regexp.Compile(text)
	if err != nil {
		return m
	}
	return &Matcher{How: "matches", Text: text, Pattern: pattern}
}
