// Package failure turns a failed assertion into a value, so that nothing has to read Gomega's prose.
package failure

import (
	"errors"
	"fmt"
	"strings"

	"github.com/onsi/gomega/matchers"
	"github.com/onsi/gomega/types"
)

// The layers in which a spec can fail.
const (
	InCluster  = "cluster"
	InOperator = "operator"
	InRoute    = "route"
	InAgent    = "agent"
	InTool     = "tool"
	InModel    = "model"
	InMemory   = "memory"
)

// A Failure is what a spec expected, and what it last observed. It is an error, and run.json stores it.
type Failure struct {
	// Message is the whole of it, as the console shows it. The session writes it.
	Message string `json:"message"`
	// Cause is the failure in one sentence, where the spec can tell.
	Cause string `json:"cause,omitempty"`
	// Location is a file and a line. Unless the spec sets it, it comes from the call stack.
	Location string `json:"location,omitempty"`
	Expected string `json:"expected"`
	Observed string `json:"observed"`
	// Object says what was looked at, where Observed does not. The session adds it to Observed.
	Object string `json:"-"`
	// Narrowed is true where Expected and Observed are only the differing parts of two long values.
	Narrowed bool `json:"-"`
	// Layer is "" where only the spec's last request can tell, or it made none.
	Layer string `json:"layer,omitempty"`
	// Evidence is a folder, and Rerun a command.
	Evidence string `json:"evidence,omitempty"`
	Rerun    string `json:"rerun"`
	// Hint is what a reader should know before blaming the target.
	Hint string `json:"hint,omitempty"`
	// Conversation is a scenario's case so far, and Warnings are those in the pods' logs from its last turn.
	Conversation string `json:"conversation,omitempty"`
	Warnings     string `json:"warnings,omitempty"`
}

// Error reads like a message of Gomega's.
func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s\nExpected\n    %s\n%s", f.Object, f.Observed, f.Expected))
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
	return Failure{Expected: "no error", Observed: err.Error()}
}

// Of explains why a value does not satisfy a matcher. It narrows down to the field or the clause that failed.
func Of(actual any, matcher types.GomegaMatcher, negated bool) Failure {
	if err, isError := actual.(error); isError {
		if _, wantsNone := matcher.(*matchers.SucceedMatcher); wantsNone != negated {
			return FromError(err)
		}
	}
	if negated {
		return Failure{Expected: "not " + words(matcher), Observed: show(actual)}
	}
	switch m := matcher.(type) {
	case Explainer:
		return m.Explain(actual)
	case *matchers.EqualMatcher:
		if f, long := Difference(actual, m.Expected); long {
			return f
		}
		return Failure{Expected: show(m.Expected), Observed: show(actual)}
	case *matchers.AndMatcher:
		for _, clause := range m.Matchers {
			if holds, _ := clause.Match(actual); !holds {
				return Of(actual, clause, false)
			}
		}
	case *matchers.HaveFieldMatcher:
		field := &capture{}
		if found, _ := (&matchers.HaveFieldMatcher{Field: m.Field, Expected: field}).Match(actual); found {
			f := Of(field.value, asMatcher(m.Expected), false).inside(m.Field)
			if whole, named := actual.(stringer); named {
				f.Object += " of " + whole.GomegaString()
			}
			return f
		}
	}
	whole := Failure{Expected: words(matcher), Observed: show(actual)}
	if whole.IsLong() {
		if part, found := narrow(actual, matcher); found {
			return part
		}
	}
	return whole
}

// IsLong is true where the two sides are too long to compare by eye.
func (f Failure) IsLong() bool {
	return areLong(f.Expected, f.Observed)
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
