// Package suite is what specs are written with: it deploys manifests and fixtures, and scripts their models.
package suite

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/onsi/gomega"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/redact"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
	"github.com/kaos-acceptance/kaos-acceptance/internal/session/worker"
	"github.com/kaos-acceptance/kaos-acceptance/support/timeouts"
)

// own is this process's session.
var own = worker.Session()

// Run runs every spec. Call it from the suite's one test function.
func Run(t *testing.T) {
	if !worker.Main() {
		t.Fail()
	}
}

// Limits gives the time limits for this run's target. Call it in a spec, and not in a container's body.
func Limits() timeouts.Limits { return own.Info.Limits }

// Contract compares one observed object with the expected one, and puts both in the report.
func Contract(observed, expected any) {
	own.Spec.Comparisons = append(own.Spec.Comparisons, report.Comparison{Expected: redactedJSON(expected), Observed: redactedJSON(observed)})
	gomega.Expect(observed).To(gomega.Equal(expected))
}

func redactedJSON(value any) json.RawMessage {
	var tree any
	text, err := json.Marshal(value)
	worker.Must(errors.Join(err, json.Unmarshal(text, &tree)))
	text, _ = json.Marshal(redact.Tree(tree)) // it was JSON a moment ago
	return text
}
