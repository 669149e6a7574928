package worker

import (
	"cmp"
	"strings"

	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/checkout"
	"github.com/kaos-acceptance/kaos-acceptance/internal/plumbing/shell"
	"github.com/kaos-acceptance/kaos-acceptance/internal/report"
)

// next is nil where a run leaves nothing to do.
func (l *leader) next(record report.Run) *report.Next {
	switch {
	case l.plan.Whole || l.badInput != nil:
		return nil
	case record.Red() != nil:
		return &report.Next{Purpose: "This runs what is red or left", Command: l.commandForRed()}
	case l.plan.Narrows() || l.plan.Shard != "":
		return &report.Next{Purpose: "This runs with no filter", Command: strings.TrimSpace(l.command(""))}
	}
	return nil
}

func (l *leader) commandForRed() string {
	folder := checkout.Short(own.Settings.Artifacts)
	if words := l.plan.Command; len(words) > 1 && words[1] == "job" { // that is its pod's folder
		folder = cmp.Or(own.Settings.Given["E2E_ARTIFACTS"], "artifacts")
	}
	return l.command("--failed --artifacts=" + shell.Quote(folder))
}
