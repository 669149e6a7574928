package worker

import (
	"encoding/json"

	"github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/failure"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
)

// lateEntry names the entry of Ginkgo's report in which the failure of an earlier spec travels.
const lateEntry = "kaos-acceptance late failure"

type lateFailure struct {
	Spec    string
	Failure failure.Failure
}

// FailEarlier makes a spec red that has already passed, by its full text. The spec that is running keeps its own result.
func FailEarlier(spec string, f failure.Failure) {
	f.Cause = redact.Text(f.Cause)
	f.Expected = redact.Text(f.Expected)
	f.Observed = redact.Text(f.Observed)
	f.Message = f.Cause + "\nexpected: " + f.Expected + "\nobserved: " + f.Observed
	text, err := json.Marshal(lateFailure{spec, f})
	Must(err)
	ginkgo.AddReportEntry(lateEntry, string(text), ginkgo.ReportEntryVisibilityNever)
}

func lateFailures(whole ginkgo.Report) map[string]*failure.Failure {
	failures := map[string]*failure.Failure{}
	for _, spec := range whole.SpecReports {
		for _, entry := range spec.ReportEntries {
			var late lateFailure
			if entry.Name == lateEntry && json.Unmarshal([]byte(entry.StringRepresentation()), &late) == nil {
				failures[late.Spec] = &late.Failure
			}
		}
	}
	return failures
}
