package run

import (
	"errors"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session"
)

// ErrRed ends a command with status 1, when its output has said why.
var ErrRed = errors.New("red")

// An inputError ends a command with status 2.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// BadInput marks an error as the user's to mend. Nil stays nil.
func BadInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

// IsBadInput reports whether BadInput has marked an error.
func IsBadInput(err error) bool { return errors.As(err, &inputError{}) }

// Refuse leaves red reports, so that nobody takes an earlier run's for this one's. Those of a run in progress stay.
func Refuse(artifacts string, problem error) report.Run {
	record := report.Refused(redact.Text(problem.Error()))
	if session.Claim(artifacts) == nil {
		_, _ = record.Publish(artifacts) // the problem may be the folder itself
	}
	return record
}
