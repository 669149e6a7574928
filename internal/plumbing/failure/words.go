package failure

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
)

const lineWidth = 100

type stringer interface{ GomegaString() string }

// InWords describes a matcher, and gives false for any other value.
func InWords(value any) (string, bool) {
	switch m := value.(type) {
	case Explainer:
		return m.Wanted(), true
	case *matchers.AndMatcher:
		return strings.Join(each(reflect.ValueOf(m.Matchers)), ", and "), true
	case *matchers.HaveFieldMatcher:
		return m.Field + ": " + words(m.Expected), true
	case *matchers.HaveKeyWithValueMatcher:
		return show(m.Key) + " = " + words(m.Value), true
	case *matchers.HaveExactElementsMatcher:
		return "exactly " + words(m.Elements), true
	case *matchers.ConsistOfMatcher:
		return "in any order " + words(m.Elements), true
	case *matchers.WithTransformMatcher:
		return words(m.Matcher), true
	case *matchers.NotMatcher:
		return "not " + words(m.Matcher), true
	case *matchers.EqualMatcher:
		return words(m.Expected), true
	case *matchers.ContainSubstringMatcher:
		return fmt.Sprintf("text that contains %q", filled(m.Substr, m.Args)), true
	case *matchers.BeNumericallyMatcher:
		return "to be " + m.Comparator + " " + strings.Join(each(reflect.ValueOf(m.CompareTo)), " ± "), true
	case *matchers.MatchRegexpMatcher:
		return fmt.Sprintf("to match regexp %q", filled(m.Regexp, m.Args)), true
	case *matchers.HavePrefixMatcher:
		return fmt.Sprintf("to have prefix %q", filled(m.Prefix, m.Args)), true
	case *matchers.HaveSuffixMatcher:
		return fmt.Sprintf("to have suffix %q", filled(m.Suffix, m.Args)), true
	case types.GomegaMatcher:
		return fromTypeName(reflect.Indirect(reflect.ValueOf(m))), true
	}
	return "", false
}

// filled takes a text with no arguments as it is, as Gomega's matchers do.
func filled(format string, args []any) string {
	if len(args) == 0 {
		return format
	}
	return fmt.Sprintf(format, args...)
}

var capital = regexp.MustCompile(`([a-z])([A-Z])`)

// fromTypeName reads HaveLenMatcher{Count: 2} as "to have len 2".
func fromTypeName(matcher reflect.Value) string {
	text := "to " + strings.ToLower(capital.ReplaceAllString(strings.TrimSuffix(matcher.Type().Name(), "Matcher"), "$1 $2"))
	for i := 0; matcher.Kind() == reflect.Struct && i < matcher.NumField(); i++ {
		if field := matcher.Field(i); field.CanInterface() && !field.IsZero() && field.Kind() != reflect.Func {
			text += " " + words(field.Interface())
		}
	}
	return text
}

// show leaves the quotes off a text that stands alone.
func show(value any) string {
	if text, isText := value.(string); isText && text != "" && text == strings.TrimSpace(text) {
		return text
	}
	return words(value)
}

func words(value any) string {
	if text, isMatcher := InWords(value); isMatcher {
		return text
	}
	switch v := value.(type) {
	case subset.Absent:
		return "<absent>"
	case stringer:
		return v.GomegaString()
	case error:
		return v.Error()
	case string, []byte:
		return fmt.Sprintf("%q", v)
	}
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		if line := strings.Join(each(list), ", "); len(line) <= lineWidth {
			return "[" + line + "]"
		}
		return "[\n  " + strings.ReplaceAll(strings.Join(each(list), ",\n"), "\n", "\n  ") + "\n]"
	}
	return fmt.Sprintf("%+v", value)
}

func each(list reflect.Value) (items []string) {
	for i := range list.Len() {
		items = append(items, words(list.Index(i).Interface()))
	}
	return items
}

var (
	typeTag    = regexp.MustCompile(`<[\w*\[\]. {}]+( \| [^>]*)?>: |<\*?matchers\.[^>]*>`)
	emptyText  = regexp.MustCompile(`(?m)<string>: ?$`)
	lineIndent = regexp.MustCompile(`(?m)^ {4}`)
)

// Plain is a Gomega failure message without its types and indentation.
func Plain(message string) string {
	message = typeTag.ReplaceAllString(emptyText.ReplaceAllString(message, `""`), "")
	return strings.TrimSpace(lineIndent.ReplaceAllString(message, ""))
}
