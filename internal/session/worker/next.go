package worker

import (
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
		command := l.command("--failed --artifacts=" + shell.Quote(checkout.Short(own.Settings.Artifacts)))
		return &report.Next{Purpose: "This runs what is red or was left", Command: command}
	case l.plan.Narrows() || l.plan.Shard != "":
		return &report.Next{Purpose: "This runs with no filter", Command: strings.TrimSpace(l.command(""))}
	}
	return nil
}
