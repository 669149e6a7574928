package matchers

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	"sigs.k8s.io/yaml"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/subset"
	"github.com/kaos-acceptance/kaos-acceptance/support/gateway"
)

// The target's clock may be set otherwise than ours.
const clockSkew = 24 * time.Hour

// HaveShape matches JSON against a template in YAML, in which each %s is the next argument as JSON.
// It takes a gateway.Response, a json.RawMessage or any value that marshals.
//
// A list must have exactly the template's items. An object may have more keys, unless the template is {}.
// These texts stand for others: <any>, <absent>, <number>, <now> (seconds since 1970), <time> (RFC 3339),
// and ~ followed by a regular expression for a whole text.
func HaveShape(template string, args ...any) types.GomegaMatcher {
	encoded := make([]any, len(args))
	for i, arg := range args {
		text, err := json.Marshal(arg)
		if err != nil {
			return shape{err: err}
		}
		encoded[i] = string(text)
	}
	if len(args) > 0 {
		template = fmt.Sprintf(template, encoded...)
	}
	var s shape
	s.err = yaml.UnmarshalStrict([]byte(strings.ReplaceAll(template, "\t", " ")), &s.want)
	return s
}

// AnswerWith matches a gateway response with that status, whose body has that shape.
func AnswerWith(status int, template string, args ...any) types.GomegaMatcher {
	return gomega.And(Answer(status), HaveShape(template, args...))
}

type shape struct {
	want any
	err  error
}

func decoded(actual any) (value any) {
	text, _ := json.Marshal(actual) // what does not marshal then fits no shape
	if response, ok := actual.(gateway.Response); ok {
		text = []byte(response.Body)
	}
	if json.Unmarshal(text, &value) != nil {
		return string(text)
	}
	return value
}

func standsFor(want, got any) bool {
	text, isText := got.(string)
	number, isNumber := got.(float64)
	template, _ := want.(string)
	switch template {
	case "<any>":
		return got != subset.Absent{}
	case "<absent>":
		return got == subset.Absent{}
	case "<number>":
		return isNumber
	case "<now>":
		return number == math.Trunc(number) && time.Since(time.Unix(int64(number), 0)).Abs() < clockSkew
	case "<time>":
		moment, err := time.Parse(time.RFC3339Nano, text)
		return err == nil && time.Since(moment).Abs() < clockSkew
	}
	pattern, isPattern := strings.CutPrefix(template, "~")
	if !isPattern || !isText {
		return false
	}
	matched, _ := regexp.MatchString("(?s)^(?:"+pattern+")$", text) // a broken pattern fails, and is shown
	return matched
}

func brief(value any) string {
	if _, missing := value.(subset.Absent); missing {
		return "<absent>"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came from JSON
	return redact.Clip(strings.TrimSpace(text.String()), 2000)
}

func (s shape) firstDifference(actual any) *subset.Leaf {
	for leaf := range subset.Leaves(s.want, decoded(actual)) {
		if !reflect.DeepEqual(leaf.Want, leaf.Got) && !standsFor(leaf.Want, leaf.Got) {
			return &leaf
		}
	}
	return nil
}

func (s shape) Match(actual any) (bool, error) {
	return s.err == nil && s.firstDifference(actual) == nil, s.err
}

func (s shape) Wanted() string { return "to have the shape " + brief(s.want) }

func (s shape) Explain(actual any) failure.Failure {
	leaf := s.firstDifference(actual)
	if leaf == nil {
		return failure.Failure{Expected: s.Wanted(), Observed: brief(decoded(actual))}
	}
	wantedItems, wantsList := leaf.Want.([]any)
	items, isList := leaf.Got.([]any)
	if wantsList && isList && wholeLeaf(*leaf).IsLong() {
		return explainLengths(leaf.Path, wantedItems, items)
	}
	return explainLeaf(*leaf)
}

// explainLengths names the first item of a long list that is wrong, missing or one too many.
func explainLengths(path subset.Path, want, got []any) failure.Failure {
	i := 0
	for i < min(len(want), len(got)) && (shape{want: want[i]}).firstDifference(got[i]) == nil {
		i++
	}
	item := subset.Leaf{Want: "<absent>", Got: subset.Absent{}}
	switch {
	case i == len(want):
		item.Got = got[i]
	case i == len(got):
		item.Want = want[i]
	default:
		item = *shape{want: want[i]}.firstDifference(got[i])
	}
	item.Path = slices.Concat(path, subset.Path{i}, item.Path)
	f := explainLeaf(item)
	f.Expected += fmt.Sprintf(", in a list of %d", len(want))
	f.Observed += fmt.Sprintf(", in a list of %d", len(got))
	f.Narrowed = true
	return f
}

func wholeLeaf(leaf subset.Leaf) failure.Failure {
	return failure.Failure{Object: "the JSON at " + leaf.Path.String(), Expected: "to be " + brief(leaf.Want), Observed: brief(leaf.Got)}
}

func explainLeaf(leaf subset.Leaf) failure.Failure {
	whole := wholeLeaf(leaf)
	if reflect.TypeOf(leaf.Got) != reflect.TypeOf(leaf.Want) {
		return whole
	}
	part, long := failure.Difference(leaf.Got, leaf.Want)
	if !long {
		return whole
	}
	if part.Object != "" && !strings.HasPrefix(part.Object, "[") {
		whole.Object += "."
	}
	part.Object = whole.Object + part.Object
	return part
}

func (s shape) FailureMessage(actual any) string { return new(s.Explain(actual)).Error() }

func (s shape) NegatedFailureMessage(actual any) string {
	return fmt.Sprintf("Expected\n    %s\nnot %s", brief(decoded(actual)), s.Wanted())
}
