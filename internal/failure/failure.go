// Package failure turns a failed assertion into a value, so that nothing has to read Gomega's prose.
package failure

import (
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
)

// A Failure is what a spec wanted, and what it last saw.
type Failure struct {
	// Object says what was looked at, where Seen does not.
	Object       string
	Wanted, Seen string
	// Layer is "" where only the spec's last request can tell.
	Layer string
	// Cause and Location are set by a spec that knows better than its call stack.
	Cause, Location string
	// Conversation and Warnings are a scenario's case so far, and what its pods logged.
	Hint, Conversation, Warnings string
}

// Error reads like a message of Gomega's.
func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s\nExpected\n    %s\n%s", f.Object, f.Seen, f.Wanted))
}

// An Explainer is a matcher that knows its own words.
type Explainer interface {
	Wanted() string
	Explain(actual any) Failure
}

// FromError keeps a Failure, and describes any other error.
func FromError(err error) Failure {
	if typed, ok := errors.AsType[*Failure](err); ok {
		return *typed
	}
	return Failure{Wanted: "no error", Seen: err.Error()}
}

// Of explains why a value does not satisfy a matcher. It narrows down to the field or the clause that failed.
func Of(actual any, matcher types.GomegaMatcher, negated bool) Failure {
	if err, isError := actual.(error); isError {
		if _, wantsNone := matcher.(*matchers.SucceedMatcher); wantsNone != negated {
			return FromError(err)
		}
	}
	if negated {
		return Failure{Wanted: "not " + words(matcher), Seen: show(actual)}
	}
	switch m := matcher.(type) {
	case Explainer:
		return m.Explain(actual)
	case *matchers.EqualMatcher:
		return Failure{Wanted: show(m.Expected), Seen: show(actual)}
	case *matchers.AndMatcher:
		for _, clause := range m.Matchers {
			if holds, _ := clause.Match(actual); !holds {
				return Of(actual, clause, false)
			}
		}
	case *matchers.HaveFieldMatcher:
		field := &capture{}
		if found, _ := (&matchers.HaveFieldMatcher{Field: m.Field, Expected: field}).Match(actual); found {
			inner, isMatcher := m.Expected.(types.GomegaMatcher)
			if !isMatcher {
				inner = &matchers.EqualMatcher{Expected: m.Expected}
			}
			f := Of(field.value, inner, false)
			f.Object = strings.TrimSuffix(m.Field+"."+f.Object, ".")
			if whole, named := actual.(stringer); named {
				f.Object += " of " + whole.GomegaString()
			}
			return f
		}
	}
	return Failure{Wanted: words(matcher), Seen: show(actual)}
}

// capture matches anything, and keeps it.
type capture struct {
	types.GomegaMatcher
	value any
}

func (c *capture) Match(actual any) (bool, error) {
	c.value = actual
	return true, nil
}
