package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/format"
	"github.com/kaos-acceptance/kaos-acceptance/internal/scenario/reader"
	"github.com/kaos-acceptance/kaos-acceptance/support/cluster"
)

// The runtime answers a failed chat with the status 200. Its words count only where neither the record nor its events can tell.
const (
	apology    = "Sorry, I encountered an error: "
	modelError = "[Model error: "
)

func soundsFailed(answer string) bool { return strings.HasPrefix(answer, apology) }

// failedUnheard asks an agent how a chat ended that the record cannot vouch for: a custom agent's, or one whose model was not seen.
func (c *Case) failedUnheard(ctx context.Context, t format.Turn, reading reader.Reading) bool {
	isCustom := c.Copy.Find(cluster.Agent, t.To).IsCustom()
	if t.User == "" || reading.Hung != "" || !isCustom && reading.Unheard[t.To] == "" {
		return false
	}
	isItsSource := func(e reader.Event) bool {
		return e.Model != nil && e.To == t.To && reader.IsFrom(reading.Answer, e.Text)
	}
	if slices.ContainsFunc(reading.Events, isItsSource) {
		return false
	}
	events, _ := c.agent(t.To).Events(ctx, c.session(t)) // it may keep none
	if len(events) == 0 {
		return soundsFailed(reading.Answer)
	}
	return events[len(events)-1].Type == "error"
}
