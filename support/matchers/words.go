package matchers

import (
	"fmt"
	"strings"

	gomegamatchers "github.com/onsi/gomega/matchers"
)

// InWords is a format.CustomFormatter for a matcher inside another, whose fields Gomega would print, pointers and all.
func InWords(value any) (string, bool) {
	switch m := value.(type) {
	case interface{ wants() string }:
		return "to " + m.wants(), true
	case *gomegamatchers.AndMatcher:
		return joinWords(m.Matchers, ", and "), true
	case *gomegamatchers.HaveFieldMatcher:
		return m.Field + ": " + wordsOrValue(m.Expected), true
	case *gomegamatchers.HaveKeyWithValueMatcher:
		return fmt.Sprintf("%v = %s", m.Key, wordsOrValue(m.Value)), true
	case *gomegamatchers.ContainElementMatcher:
		return "with the element " + wordsOrValue(m.Element), true
	case *gomegamatchers.HaveExactElementsMatcher:
		return "exactly [" + joinWords(m.Elements, "; ") + "]", true
	case *gomegamatchers.ConsistOfMatcher:
		return "in any order [" + joinWords(m.Elements, "; ") + "]", true
	case *gomegamatchers.HaveValueMatcher:
		return wordsOrValue(m.Matcher), true
	case *gomegamatchers.EqualMatcher:
		return wordsOrValue(m.Expected), true
	case *gomegamatchers.BeEquivalentToMatcher:
		return wordsOrValue(m.Expected), true
	case *gomegamatchers.MatchJSONMatcher:
		return fmt.Sprint("the JSON ", m.JSONToMatch), true
	case *gomegamatchers.BeNumericallyMatcher:
		return fmt.Sprint(m.Comparator, " ", m.CompareTo[0]), true
	case *gomegamatchers.ContainSubstringMatcher:
		return fmt.Sprintf("text that contains %q", m.Substr), true
	case *gomegamatchers.HavePrefixMatcher:
		return fmt.Sprintf("text that starts with %q", m.Prefix), true
	case *gomegamatchers.MatchRegexpMatcher:
		return "text that matches " + m.Regexp, true
	}
	return "", false
}

func joinWords[T any](elements []T, separator string) string {
	parts := make([]string, len(elements))
	for i, element := range elements {
		parts[i] = wordsOrValue(element)
	}
	return strings.Join(parts, separator)
}

func wordsOrValue(value any) string {
	if words, ok := InWords(value); ok {
		return words
	} else if text, ok := value.(string); ok {
		return fmt.Sprintf("%q", text)
	}
	return fmt.Sprintf("%+v", value)
}
