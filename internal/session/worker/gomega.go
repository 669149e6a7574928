package worker

import (
	"github.com/onsi/gomega"
	"github.com/onsi/gomega/format"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

func configureGomega() {
	observer := failure.Observe(gomega.Default)
	gomega.Default = observer
	gomega.RegisterFailHandler(func(message string, _ ...int) {
		f, observed := observer.Failure()
		if !observed {
			f = failure.Failure{Observed: message}
		}
		fail(f.Worded(message), f)
	})
	gomega.EnforceDefaultTimeoutsWhenUsingContexts()

	// Gomega's own cuts could leave half a secret, which redaction would not recognise.
	format.MaxLength = 0
	format.TruncatedDiff = false
	// Gomega prints an error's text and then its insides, which for a client's error are pages long.
	format.RegisterCustomFormatter(func(value any) (string, bool) {
		_, isError := value.(error)
		return "", isError
	})
	format.RegisterCustomFormatter(failure.InWords)
}

func limitGomega(limits timeouts.Limits) {
	gomega.SetDefaultEventuallyTimeout(limits.React)
	gomega.SetDefaultEventuallyPollingInterval(timeouts.Poll)
	gomega.SetDefaultConsistentlyDuration(limits.Quiet)
	gomega.SetDefaultConsistentlyPollingInterval(2 * timeouts.Poll)
}
