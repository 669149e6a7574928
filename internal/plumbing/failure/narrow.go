package failure

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// narrow explains a long value's failure by the part of it that is to blame.
func narrow(actual any, matcher types.GomegaMatcher) (f Failure, found bool) {
	switch m := matcher.(type) {
	case *matchers.HaveExactElementsMatcher:
		f, found = firstWrongItem(actual, m.Elements)
	case *matchers.ConsistOfMatcher:
		f, found = unpairedItems(actual, m.Elements)
	case *matchers.ContainSubstringMatcher:
		f, found = missingPart(actual, filled(m.Substr, m.Args), strings.Index)
	case *matchers.HavePrefixMatcher:
		f, found = missingPart(actual, filled(m.Prefix, m.Args), func(string, string) int { return 0 })
	case *matchers.WithTransformMatcher:
		transformed, spy := &capture{}, *m
		spy.Matcher = transformed
		if found, _ = spy.Match(actual); found {
			f = Of(transformed.value, m.Matcher, false)
		}
	}
	f.Narrowed = true
	return f, found
}

// firstWrongItem compares a list with the values or matchers that it should have, in order.
func firstWrongItem(actual any, elements []any) (Failure, bool) {
	got, isList := itemsOf(actual)
	want := spread(elements)
	i := sharedStart(got, want, fits)
	if !isList || i == max(len(got), len(want)) {
		return Failure{}, false
	}
	f := Failure{Expected: show(itemAt(want, i)), Observed: show(itemAt(got, i))}
	if i < min(len(got), len(want)) {
		f = Of(got[i], asMatcher(want[i]), false)
	}
	f.Narrowed = true
	return f.atItem(i, len(got), len(want)), true
}

// unpairedItems leaves out each item that one of the elements accounts for.
func unpairedItems(actual any, elements []any) (Failure, bool) {
	extra, isList := itemsOf(actual)
	total := len(extra)
	var missing []any
	for _, element := range spread(elements) {
		if i := slices.IndexFunc(extra, func(item any) bool { return fits(item, element) }); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
		} else {
			missing = append(missing, element)
		}
	}
	f := Failure{Expected: "in any order " + words(missing), Observed: words(extra)}
	if len(missing) == 1 && len(extra) == 1 {
		f = Of(extra[0], asMatcher(missing[0]), false)
	}
	f.Object = strings.TrimSuffix(fmt.Sprintf("the items beside the %d that fit, at %s", total-len(extra), f.Object), ", at ")
	return f, isList
}

// missingPart compares a long part with a text, from the place where locate finds the part's beginning.
func missingPart(actual any, part string, locate func(text, beginning string) int) (Failure, bool) {
	text, isText := actual.(string)
	text, part = redact.Text(text), redact.Text(part) // before any cut
	if !isText || len(part) <= longBytes {
		return Failure{}, false
	}
	return Difference(text[max(0, locate(text, part[:lettersBefore])):], part)
}

func itemsOf(value any) (items []any, isList bool) {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice && list.Kind() != reflect.Array {
		return nil, false
	}
	for i := range list.Len() {
		items = append(items, list.Index(i).Interface())
	}
	return items, true
}

// spread takes one list for its items, as Gomega does.
func spread(elements []any) []any {
	if len(elements) == 1 {
		if items, isList := itemsOf(elements[0]); isList {
			return items
		}
	}
	return elements
}

func asMatcher(element any) types.GomegaMatcher {
	if matcher, isMatcher := element.(types.GomegaMatcher); isMatcher {
		return matcher
	}
	return &matchers.EqualMatcher{Expected: element}
}

func fits(item, element any) bool {
	holds, _ := asMatcher(element).Match(item)
	return holds
}

// waited is how Gomega begins the message of Eventually and of Consistently.
var waited = regexp.MustCompile(`^(Timed out|Failed) after \S+\n`)

// Worded gives Gomega's message, or for a narrowed failure one that leaves the long values out.
func (f Failure) Worded(message string) string {
	if !f.Narrowed {
		return message
	}
	return waited.FindString(message) + strings.TrimSpace(fmt.Sprintf("%s\nexpected: %s\nobserved: %s", f.Object, f.Expected, f.Observed))
}
