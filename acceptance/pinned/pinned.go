// Package pinned holds the specs of KAOS's Python internals. They record what is so today, and promise nothing.
package pinned

import (
	. "github.com/onsi/ginkgo/v2"

	"github.com/kaos-acceptance/kaos-acceptance/support/recorder"
)

var pinned = Label("pinned")

// inWorkshop marks a container whose specs share one custom agent.
var inWorkshop = []any{Ordered, ContinueOnFailure, pinned, Label("multi-agent", "custom-agent")}

// answers gives a site's replies with status 200 and these bodies.
func answers(bodies ...string) (replies []recorder.Answer) {
	for _, body := range bodies {
		replies = append(replies, recorder.Answer{JSON: body})
	}
	return replies
}
